package compare

import (
	"slices"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

func TestLoggerRSsMemoryAndIO(t *testing.T) {
	m := &schema.Merged{NumNodesReporting: 1}
	m.MemScope, m.CgroupIOReadBytesTotal = schema.ScopeJob, new(uint64(5))
	m.Phases = []schema.Phase{{Name: "solve", Stretch: schema.Stretch{DurationSec: 1, MemPeakBytesMaxNode: new(uint64(3 << 30))}}}
	c := Runs(m, m)
	if read := c.Metrics[keyRead].A; read == nil || *read != 5 {
		t.Errorf("the bytes read are %v, want the cgroup's 5", read)
	}
	if f, has := c.Metrics[keyMemory]; has {
		t.Errorf("a placeholder was taken for the memory peak: %v", *f.A)
	}
	if rows := c.MainChanges(c.Phases[0].Part); !slices.ContainsFunc(rows, func(r Row) bool { return r.A != nil && r.Format(*r.A) == "3 GiB" }) {
		t.Errorf("the phase has no memory: %+v", rows)
	}
}

func TestDRAMIsPartOfTheCPUEnergyAlready(t *testing.T) {
	m := &schema.Merged{NumNodesReporting: 1}
	m.CPUEnergyJoules, m.DRAMEnergyJoules = new(330.0), new(30.0)
	if got := *Runs(m, m).Metrics[keyCPUEnergy].A; got != 330 {
		t.Errorf("the energy is %v J, want 330", got)
	}
}

func TestOnlyWhatDiffersBetweenTheNodesIsShown(t *testing.T) {
	run := func(nodes ...*schema.Inventory) *schema.Merged {
		m := &schema.Merged{PerNode: make([]schema.MergedNode, len(nodes))}
		for i, node := range nodes {
			m.PerNode[i].Inventory = node
		}
		return m
	}
	old := &schema.Inventory{CPUModel: "Xeon", Sockets: 2, Cores: 48, Kernel: "4.18", OS: "Rocky 8"}
	newer := &schema.Inventory{CPUModel: "EPYC\x1b[2J", Sockets: 2, Cores: 128, Kernel: "4.18"}
	for _, same := range []*schema.Merged{run(old, old, nil), run(nil)} {
		if changes := Runs(run(old), same).Inventory; changes != nil {
			t.Errorf("got %v", changes)
		}
	}
	c := Runs(run(old), run(old, newer, newer))
	var out strings.Builder
	page := text.NewPage(text.ScreenOf(&out, func(string) string { return "" }))
	c.Draw(page)
	rig.Must(t, page.Print(&out))
	if got := out.String(); len(c.Inventory) != 2 || !strings.Contains(got, "CPU model: A has Xeon; B has EPYC") ||
		!strings.Contains(got, "Cores per node: A has 48; B has 128") || strings.Contains(got, "\x1b") {
		t.Errorf("got %v:\n%s", c.Inventory, got)
	}
}
