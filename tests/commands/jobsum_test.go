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
	shown := b.run(rig.Top() + "/examples/demo.sh").wantStatus(0).stdout
	job := rig.ReadJob(t, b.dir+"/demo-output")
	want(t, "phases", strings.Join(job.Nodes[0].Marks, " "), "prepare compute report")
	rig.Between(t, "CPU time", job.Whole(t, "completed").CPUCoreSeconds, 7.9, 20)
	for _, part := range []string{"Job demo", "/2 GiB", "\nCost ", "\nAdvice ", "\ncompute "} {
		if !strings.Contains(shown, part) {
			t.Errorf("%q is not in:\n%s", part, shown)
		}
	}
}
