package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// Runs of one size are alike unless one took this much longer.
	minLongerPct = 5
	// A cause is named if it grew by this share of the time that was lost.
	minCauseShare = 0.15
	// Traffic is named if it grew by half, and by this much for each node and second lost.
	minExtraBytesPerSec = 10 << 20
)

// Slowest sets the slowest run of one size against the fastest.
type Slowest struct {
	JobID     string  `json:"job_id"`
	Against   string  `json:"fastest_job_id"`
	LongerPct float64 `json:"longer_pct"`
	// Causes are what could explain it, the one that differs most first.
	Causes []Cause `json:"causes"`
}

// Cause is one difference between them.
type Cause struct {
	// Kind is "waiting", "io", "throttling", "cpu_time", "cpu_model" or "nodes".
	Kind string `json:"kind"`
	// ExtraSec is how much of the slower run's time it could account for. Causes can overlap.
	ExtraSec float64 `json:"extra_sec,omitempty"`
	Message  string  `json:"message"`
}

// Heading says how the runs differ in time, and introduces the causes.
func (s *Slowest) Heading() string {
	text := fmt.Sprintf("At the same size, job %s took %s longer than job %s.", s.JobID, human.Percent(s.LongerPct), s.Against)
	if len(s.Causes) == 0 {
		return text + " Nothing that was measured explains it."
	}
	return text + " What differs most, and could explain it:"
}

// A delay is one way to spend a run's time.
type delay struct {
	kind, what string
	sec        func(*schema.Merged) *float64 // nil if it was not measured
}

func delays() []delay {
	onEachNode := func(total func(*schema.Merged) *float64) func(*schema.Merged) *float64 {
		return func(m *schema.Merged) *float64 {
			return scaled(total(m), 1/float64(max(m.NumNodesReporting, 1)))
		}
	}
	// A share of the CPU time is taken as that share of the time for which the CPUs in use were busy.
	inProfile := func(pct func(schema.ProfileKinds) float64) func(*schema.Merged) *float64 {
		return func(m *schema.Merged) *float64 {
			if m.Profile == nil {
				return nil
			}
			return scaled(busySec(m), pct(m.Profile.Kinds)/100)
		}
	}
	ofWorstNode := func(pct func(*schema.MergedNode) *float64) func(*schema.Merged) *float64 {
		return func(m *schema.Merged) (sec *float64) {
			for i := range m.PerNode {
				sec = opt.Max(sec, scaled(pct(&m.PerNode[i]), m.PerNode[i].DurationSec/100))
			}
			return sec
		}
	}
	pressure := onEachNode(func(m *schema.Merged) *float64 { return m.IOPressureSomeSec })
	iowait := ofWorstNode(func(n *schema.MergedNode) *float64 { return n.NodeCPUIOWaitPctAvg })
	return []delay{
		{"waiting", "Waiting in MPI", inProfile(func(k schema.ProfileKinds) float64 { return k.MPI })},
		{"waiting", "Waiting for other threads", inProfile(func(k schema.ProfileKinds) float64 { return k.ThreadWait })},
		{"waiting", "Waiting for GPUs", inProfile(func(k schema.ProfileKinds) float64 { return k.GPUWait })},
		{"waiting", "Waiting for a CPU", onEachNode(func(m *schema.Merged) *float64 { return m.CPUPressureSomeSec })},
		{"waiting", "Waiting for memory", onEachNode(func(m *schema.Merged) *float64 { return m.MemPressureSomeSec })},
		{"io", "Waiting for I/O", func(m *schema.Merged) *float64 { return cmp.Or(pressure(m), iowait(m)) }},
		{"throttling", "Throttled by a CPU quota", onEachNode(func(m *schema.Merged) *float64 { return m.CPUThrottledSec })},
		{"throttling", "CPU time stolen by the hypervisor", ofWorstNode(func(n *schema.MergedNode) *float64 { return n.NodeCPUStealPctAvg })},
		{"throttling", "A GPU throttled", gpuThrottledSec},
	}
}

func scaled(x *float64, factor float64) *float64 {
	if x == nil {
		return nil
	}
	return new(*x * factor)
}

// busySec is the time that the CPU time would take at the run's peak width.
func busySec(m *schema.Merged) *float64 {
	if m.CPUScope == "" {
		return nil
	}
	return new(min(m.CPUCoreSeconds/max(m.CPUPctSumPeakSumOfNodes/100, 1), m.DurationSec))
}

func gpuThrottledSec(m *schema.Merged) (sec *float64) {
	for i := range m.GPUs {
		sec = opt.Max(sec, new(opt.Value(m.GPUs[i].ThrottledSec)))
	}
	return sec
}

// slowest takes two whole runs of one size. It returns nil unless slow took clearly longer.
func slowest(slow, fast *schema.Merged) *Slowest {
	lost := slow.DurationSec - fast.DurationSec
	if fast.DurationSec <= 0 || 100*lost < minLongerPct*fast.DurationSec {
		return nil
	}
	s := &Slowest{JobID: slow.JobID, Against: fast.JobID, LongerPct: metric.Round(100*lost/fast.DurationSec, 2), Causes: []Cause{}}
	add := func(kind string, extra float64, format string, args ...any) {
		s.Causes = append(s.Causes, Cause{kind, metric.Round(min(max(extra, 0), lost), 2), fmt.Sprintf(format, args...)})
	}
	var explained float64
	for _, d := range delays() {
		if a, b := d.sec(slow), d.sec(fast); a != nil && b != nil && *a-*b >= minCauseShare*lost {
			add(d.kind, *a-*b, "%s: %s.", d.what, against(AsTime, min(*a, slow.DurationSec), *b))
			explained += *a - *b
		}
	}
	var extra cpuUse
	a, b := cpuUseOf(slow), cpuUseOf(fast)
	if slow.CPUScope != "" && fast.CPUScope != "" {
		extra = cpuUse{work: a.work - b.work, kernel: a.kernel - b.kernel, idle: a.idle - b.idle - explained}
	}
	model := func(i *schema.Inventory) string { return i.CPUModel }
	if a, b := distinct(slow, model), distinct(fast, model); a != nil && b != nil && !slices.Equal(a, b) {
		add("cpu_model", extra.work, "CPU model: %s, against %s.", human.List(a), human.List(b))
	}
	if extra.work >= minCauseShare*lost {
		add("cpu_time", extra.work, "Computing: %s. It had more to do, or its CPUs were slower.", against(AsTime, a.work, b.work))
	}
	if a, b := traffic(slow), traffic(fast); a >= 1.5*b && a-b >= minExtraBytesPerSec*lost*float64(slow.NumNodesReporting) {
		add("io", extra.kernel+max(extra.idle, 0), "Read and written: %s.", against(formatOf(metric.Bytes), a, b))
		extra = cpuUse{} // I/O is done in the kernel, and waited for
	}
	if extra.kernel >= minCauseShare*lost {
		add("cpu_time", extra.kernel, "In the kernel, as for system calls and page faults: %s.", against(AsTime, a.kernel, b.kernel))
	}
	if extra.idle >= lost/2 && len(slow.GPUs) == 0 {
		add("waiting", extra.idle, "CPUs idle: %s. It slept, or waited for something that was not measured, such as a server or a lock.", against(AsTime, a.idle, b.idle))
	}
	if message := otherNodes(slow, fast); message != "" {
		add("nodes", 0, "%s", message)
	}
	slices.SortStableFunc(s.Causes, func(a, b Cause) int { return cmp.Compare(b.ExtraSec, a.ExtraSec) })
	return s
}

func against(f format, a, b float64) string {
	spell := f(max(a, b))
	return spell(a) + ", against " + spell(b)
}

// cpuUse divides the seconds of a run in which it did not spin.
type cpuUse struct{ work, kernel, idle float64 }

func cpuUseOf(m *schema.Merged) cpuUse {
	busy, kinds := opt.Value(busySec(m)), opt.Value(m.Profile).Kinds
	if m.Profile == nil && m.CPUCoreSeconds > 0 {
		kinds.Kernel = 100 * opt.Value(m.CPUSystemSec) / m.CPUCoreSeconds
	}
	return cpuUse{
		work:   busy * max(100-kinds.Kernel-kinds.MPI-kinds.ThreadWait-kinds.GPUWait, 0) / 100,
		kernel: busy * kinds.Kernel / 100, idle: m.DurationSec - busy,
	}
}

// traffic counts calls as well as storage, since a network file system may show only in those.
func traffic(m *schema.Merged) float64 {
	storage := opt.Value(metric.StorageRead.Metric().InJob(m)) + opt.Value(metric.StorageWrite.Metric().InJob(m))
	return max(storage, float64(opt.Value(m.IOReadSyscallBytes)+opt.Value(m.IOWriteSyscallBytes)))
}

func otherNodes(slow, fast *schema.Merged) string {
	if a, b := runOf(slow).Nodes, runOf(fast).Nodes; a != b {
		return fmt.Sprintf("Nodes: its CPUs were on %s, against %d.", human.Count(a, "node"), b)
	}
	shared := map[string]bool{}
	for i := range fast.PerNode {
		shared[fast.PerNode[i].Hostname] = true
	}
	var own []string
	for i := range slow.PerNode {
		if host := slow.PerNode[i].Hostname; !shared[host] {
			own = append(own, host)
		}
	}
	if own == nil {
		return ""
	}
	return fmt.Sprintf("Nodes: only it ran on %s.", human.List(own))
}
