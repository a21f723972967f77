package compare

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestLoggerRSsMemoryAndIO(t *testing.T) {
	m := &schema.Merged{NumNodesReporting: 1}
	m.MemScope, m.CgroupIOReadBytesTotal = schema.ScopeJob, new(uint64(5))
	m.Phases = []schema.Phase{{Name: "solve", Stretch: schema.Stretch{DurationSec: 1, MemPeakBytesMaxNode: new(uint64(3 << 30))}}}
	c := Runs(m, m)
	if read := c.Figures[keyRead].A; read == nil || *read != 5 {
		t.Errorf("the bytes read are %v, want the cgroup's 5", read)
	}
	if f, has := c.Figures[keyMemory]; has {
		t.Errorf("a placeholder was taken for the memory peak: %v", *f.A)
	}
	var out strings.Builder
	page := text.NewPage(text.ScreenOf(&out, func(string) string { return "" }))
	c.Draw(page)
	if rig.Must(t, page.Print(&out)); !strings.Contains(out.String(), "3 GiB") {
		t.Errorf("the phase has no memory:\n%s", &out)
	}
}

func TestDRAMIsPartOfTheCPUEnergyAlready(t *testing.T) {
	m := &schema.Merged{NumNodesReporting: 1}
	m.CPUEnergyJoules, m.DRAMEnergyJoules = new(330.0), new(30.0)
	if got := *Runs(m, m).Figures[keyCPUEnergy].A; got != 330 {
		t.Errorf("the energy is %v J, want 330", got)
	}
}
