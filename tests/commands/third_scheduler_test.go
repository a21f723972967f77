package commands

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// buildWithToy builds the programs with a third scheduler, added as docs/architecture.md says.
func (b *bench) buildWithToy() {
	const (
		knownList   = "/internal/collect/scheduler/known/known.go"
		dialectList = "/internal/job/advice/directives.go"
		toyPackage  = "/internal/collect/scheduler/toy"
	)
	top := rig.Top()
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {
		top + toyPackage + "/toy.go":                   top + "/tests/commands/testdata/toy/toy.go",
		top + "/internal/job/advice/directives_toy.go": top + "/tests/commands/testdata/toy/directives_toy.go.txt",
		top + knownList:                                b.dir + "/known.go",
		top + dialectList:                              b.dir + "/directives.go",
	}})
	rig.Must(b.T, err)
	b.write(map[string]string{
		"overlay.json": string(overlay),
		"known.go": strings.NewReplacer(
			"import (", `import ("github.com/jobmon/jobmon`+toyPackage+`"`, "pbs.Scheduler{},", "pbs.Scheduler{}, toy.Scheduler{},",
		).Replace(rig.Text(top, knownList)),
		"directives.go": strings.Replace(rig.Text(top, dialectList), "pbsDialect(),", "pbsDialect(), toyDialect(),", 1),
	})
	build := exec.Command("go", "build", "-ldflags=-s -w", "-overlay", b.dir+"/overlay.json", "-o", b.dir+"/bin/", "./cmd/jobmon", "./cmd/jobsum")
	build.Dir, build.Env = top, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
}

func TestAThirdSchedulerIsOnePackageAndOneFile(t *testing.T) {
	b := newBench(t)
	onHost, err := filepath.Abs("testdata/pbs/on-host")
	rig.Must(t, err)
	if out, err := exec.Command(onHost, "n1", "true").CombinedOutput(); err != nil {
		rig.Unavailable(t, "the nodes need host names of their own: "+string(out))
	}
	b.buildWithToy()
	b.write(map[string]string{"bin/on-host": rig.Text(onHost), "bin/toystat": "#!/bin/sh\necho short 6 900\n"})
	b.env = append(b.env, "TOY_JOB="+b.jobID(), "TOY_HOSTS=n1 n2")

	b.run("on-host n1 jobmon check").wantSaid("toy job "+b.jobID(), "6 CPUs", "2 nodes, reached with "+b.dir+"/bin/on-host")
	b.run("on-host n1 jobmon run --quiet --dir run -- sh -c 'jobmon mark solve; exit 3'").wantStatus(3).wantMessages()
	job := rig.ReadJob(t, b.dir+"/run")
	m := job.Whole(t, "failed with exit status 3", "n1", "n2")
	want(t, "the job", fmt.Sprintln(m.Attempts[0].Booking.Scheduler, m.Queue, *m.SUInputs.NCPUs, m.BookedWalltimeSec, job.Nodes[1].Marks), "toy short 6 900 [solve]\n")
	want(t, "n2's kernel", m.PerNode[1].Inventory.Kernel+"\n", rig.Text("/proc/sys/kernel/osrelease"))

	const asSite = "TOY_HOSTS=n1 TOY_USER=$(id -un) TOY_EXIT=4 on-host n1 jobmon "
	b.run(asSite + "prolog --dir site").wantMessages()
	b.awaitFile("site/*.log", "job_log")
	b.run(asSite + "epilog").wantMessages()
	rig.ReadJob(t, b.dir+"/site").Whole(t, "failed with exit status 4", "n1")
	b.wantNothingLeft()

	manifest := synth.Job{Scheduler: "toy", Duration: time.Hour, Interval: time.Minute, Walltime: 48 * time.Hour}.Make(t, t.TempDir())
	b.run("jobsum show " + manifest).wantSaid("#TOY seconds ")
}
