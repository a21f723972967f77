package compare

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestWhatExplainsASlowRun(t *testing.T) {
	// Four CPUs are full for 100 s, unless a change says otherwise.
	run := func(sec float64, change func(*schema.Merged)) *schema.Merged {
		m := &schema.Merged{
			Outcome: schema.OutcomeCompleted, NumNodesReporting: 1, DurationSec: sec, CPUScope: schema.ScopeJob, CPUCoreSeconds: 400, CPUPctSumPeakSumOfNodes: 400,
			IOPressureSomeSec: new(1.0), CPUPressureSomeSec: new(1.0), CPUThrottledSec: new(0.0), Profile: &schema.Profile{},
			PerNode: []schema.MergedNode{{Hostname: "n1", Inventory: &schema.Inventory{CPUModel: "EPYC"}}},
		}
		change(m)
		return m
	}
	fast := run(100, func(*schema.Merged) {})
	for want, change := range map[string]func(*schema.Merged){
		"io: Waiting for I/O: 1m20s, against 1s.":    func(m *schema.Merged) { m.IOPressureSomeSec = new(80.0) },
		"throttling waiting: Throttled":              func(m *schema.Merged) { m.CPUThrottledSec, m.CPUPressureSomeSec = new(90.0), new(40.0) },
		"waiting: Waiting in MPI: 1m40s":             func(m *schema.Merged) { m.CPUCoreSeconds, m.Profile.Kinds.MPI = 800, 50 },
		"cpu_time: Computing: 3m20s, against 1m40s.": func(m *schema.Merged) { m.CPUCoreSeconds = 800 },
		"cpu_time: In the kernel":                    func(m *schema.Merged) { m.CPUCoreSeconds, m.Profile.Kinds.Kernel = 800, 50 },
		"io: Read and written: 50 GiB":               func(m *schema.Merged) { m.IOReadSyscallBytes = new(uint64(50 << 30)) },
		"waiting nodes: CPUs idle":                   func(m *schema.Merged) { m.NumNodesAllocated = new(2) },
		"cpu_model cpu_time nodes: CPU model: Xeon, against EPYC.": func(m *schema.Merged) {
			m.CPUCoreSeconds, m.PerNode[0].Hostname, m.PerNode[0].Inventory.CPUModel = 800, "n2", "Xeon"
		},
	} {
		causes := Runs(run(200, change), fast).Slowest.Causes
		var kinds []string
		for _, c := range causes {
			kinds = append(kinds, c.Kind)
		}
		if got := strings.Join(kinds, " ") + ": " + causes[0].Message; !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if s := Runs(fast, run(104, func(*schema.Merged) {})).Slowest; s != nil {
		t.Errorf("runs that are alike have %+v", s)
	}
	if s := Runs(fast, run(200, func(m *schema.Merged) { m.CPUScope = "" })).Slowest; !strings.Contains(s.Heading(), "Nothing that was measured") {
		t.Errorf("with no evidence: %+v", s)
	}
}

func TestAnEfficiencyIsNotRoundedUpToTheThreshold(t *testing.T) {
	if got := Efficiency(69.96) + Efficiency(70.2); got != "69.9%70%" {
		t.Error(got)
	}
}
