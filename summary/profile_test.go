package summary

import (
	"fmt"
	"testing"

	"github.com/jobmon/jobmon/schema"
)

// profiled is a window that ends some seconds into the job, with CPU time in a solver and in MPI.
func profiled(end, length, solverSec, mpiSec float64) schema.ProfileWindow {
	return schema.ProfileWindow{
		Event: schema.EventProfile, T: epoch + end, DtSec: length, Samples: 50, MPILibrary: "libmpi.so.40",
		Files: []schema.ProfileFile{
			{Name: "solver", CPUSec: solverSec, Functions: []string{"step"}, FunctionSec: []float64{solverSec}},
			{Name: "libmpi.so.40", CPUSec: mpiSec},
		},
	}
}

func TestAProfileAddsUpByCPUTimeOverNodesAndPhases(t *testing.T) {
	j := newJob("a", "b")
	j.start("a", 0).mark("setup", 0).busy(10, 100).write(profiled(10, 10, 10, 0)).mark("solve", 0).busy(10, 100).write(profiled(20, 10, 8, 2)).end(0)
	// This node's first window is logged late, after the mark.
	j.start("b", 0).mark("setup", 0).busy(10, 300).mark("solve", 0).write(profiled(10, 10, 0, 30)).busy(10, 300).write(profiled(20, 10, 2, 28)).end(0)
	m := j.merge()
	same(t, *m.Profile, schema.Profile{
		Kinds: schema.ProfileKinds{Application: 25, MPI: 75}, Samples: 200, CPUSec: 80,
		Functions: []schema.ProfileFunction{
			{Name: "libmpi.so.40", File: "libmpi.so.40", Kind: "mpi", CPUPct: 75}, {Name: "step", File: "solver", Kind: "application", CPUPct: 25},
		},
	})
	expect(t, "a", m.PerNode[0].Profile.Kinds.MPI, 10, "b", m.PerNode[1].Profile.Kinds.MPI, 96.67,
		"setup", m.Phases[0].Profile.Kinds.Application, 25, "its samples", m.Phases[0].Profile.Samples, 100,
		"work", m.CPUWorkPct, *m.CPUBookingUsedPct/4, "note", m.Notes.Waiting, "")
}

func TestAJobThatWasMostlyNotSampledClaimsNoWork(t *testing.T) {
	j, window := newJob("a"), profiled(10, 10, 4, 0)
	window.Files[1] = schema.ProfileFile{Name: schema.FileUnknown, CPUSec: 6}
	j.start("a", 0).busy(10, 100).write(window).end(0)
	m := j.merge()
	same(t, m.Profile.Kinds, schema.ProfileKinds{Application: 40, Unknown: 60})
	same(t, m.CPUWorkPct, nil)
}

func TestAnMPIJobThatMayNotBeProfiledIsToldSo(t *testing.T) {
	refused := schema.SourceChange{Event: schema.EventSource, Name: schema.SourceProfile, Status: schema.StatusUnavailable, Reason: "no"}
	for library, want := range map[string]bool{"libmpi.so.40": true, "": false} {
		j := newJob("a")
		j.start("a", 0).write(refused).busy(10, 100).write(schema.ProfileWindow{Event: schema.EventProfile, T: epoch + 10, MPILibrary: library}).end(0)
		if m := j.merge(); m.Profile != nil || m.CPUWorkPct != nil || (m.Notes.Waiting != "") != want {
			t.Errorf("with %q: profile %v, note %q", library, m.Profile, m.Notes.Waiting)
		}
	}
}

func TestAProfileKeepsFewFunctions(t *testing.T) {
	var p profileFold
	for i := range 3 * keptFunctions {
		p.addWindow(&schema.ProfileWindow{Samples: 1, Files: []schema.ProfileFile{
			{Name: "solver", CPUSec: 10, Functions: []string{fmt.Sprint("once", i), "always"}, FunctionSec: []float64{9, 1}},
		}})
	}
	var d schema.Detail
	p.fill(&d)
	expect(t, "kept", len(p.functions) <= 2*keptFunctions, true, "listed", len(d.Profile.Functions), topFunctions, "first", d.Profile.Functions[0].CPUPct, 10)
}
