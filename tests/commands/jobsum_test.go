package commands

import (
	"os"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/tests/rig"
)

// copyReleasedJob puts a finished job of two nodes, with the id 1, in the directory job.
func (b *bench) copyReleasedJob() *bench {
	rig.Must(b.T, os.CopyFS(b.dir+"/job", os.DirFS("../releases/testdata/0.1.0/two-nodes-v2")))
	return b
}

func TestShowMatchesTheREADME(t *testing.T) {
	shown := newBench(t).copyReleasedJob().run(`cd job; before=$(ls -lA); LANG=C.UTF-8 jobsum | head; [ "$before" = "$(ls -lA)" ]`).wantStatus(0).wantMessages().stdout
	if !strings.Contains(rig.Text(rig.Top(), "README.md"), "$ jobsum | head\n"+shown+"```") {
		t.Errorf("the README does not show this:\n%s", shown)
	}
}

func TestTheDemo(t *testing.T) {
	b := newBench(t)
	demo := b.run(rig.Top() + "/examples/demo.sh").wantStatus(0)
	job := rig.ReadJob(t, b.dir+"/demo-output")
	want(t, "phases", strings.Join(job.Nodes[0].Marks, " "), "prepare compute report")
	// It spins for 1, 7 and 1.2 s. What its memory and its file cost besides depends on the machine.
	m := job.Whole(t, "completed")
	rig.Between(t, "CPU time", m.CPUCoreSeconds, 9.15, demo.cpuSeconds())
	spun := map[string]float64{"prepare": 1, "compute": 7, "report": 1.2}
	for _, phase := range m.Phases {
		// A mark may be 0.1 s from the nearest sample, in which two threads spin.
		least := spun[phase.Name] - 0.3
		rig.Between(t, phase.Name+"'s CPU time", *phase.CPUCoreSeconds, least, least+0.6+demo.cpuSeconds()-9.2)
		delete(spun, phase.Name)
	}
	want(t, "phases with no CPU time", len(spun), 0)
	for _, part := range []string{"Job demo", "/2 GiB", "\nCost ", "\nAdvice ", "\ncompute "} {
		if !strings.Contains(demo.stdout, part) {
			t.Errorf("%q is not in:\n%s", part, demo.stdout)
		}
	}
}
