package compare

import (
	"slices"
	"testing"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

func TestLoggerRSsMemoryAndIO(t *testing.T) {
	m := &schema.Merged{NumNodesReporting: 1}
	m.MemScope, m.CgroupIOReadBytesTotal = schema.ScopeJob, new(uint64(5))
	m.Phases = []schema.Phase{{Name: "solve", DurationSec: 1, MemPeakBytesMaxNode: new(uint64(3 << 30))}}
	c := Runs(m, m)
	if read := c.Metrics[keyOf(metric.StorageRead)].A; read == nil || *read != 5 {
		t.Errorf("the bytes read are %v, want the cgroup's 5", read)
	}
	if f, has := c.Metrics[keyOf(metric.MemTotal)]; has {
		t.Errorf("a placeholder was taken for the memory peak: %v", *f.A)
	}
	if rows := c.MainChanges(c.Phases[0].Part); !slices.ContainsFunc(rows, func(r Row) bool { return r.A != nil && r.Format(*r.A) == "3 GiB" }) {
		t.Errorf("the phase has no memory: %+v", rows)
	}
}

func TestDRAMIsPartOfTheCPUEnergyAlready(t *testing.T) {
	m := &schema.Merged{NumNodesReporting: 1}
	m.CPUEnergyJoules, m.DRAMEnergyJoules = new(330.0), new(30.0)
	if got := *Runs(m, m).Metrics[keyOf(metric.CPUEnergy)].A; got != 330 {
		t.Errorf("the energy is %v J, want 330", got)
	}
}
