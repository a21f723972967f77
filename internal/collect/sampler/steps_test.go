package sampler

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/collect/scheduler/slurm"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// step makes or updates a step's cgroup, which has one task.
func (n *node) step(name, program, environment string, pid int, cpuSec float64, working int) {
	rig.WriteFiles(n.T, filepath.Join(n.root, jobDir, name), files{
		"cpu.stat": fmt.Sprintln("usage_usec", int(cpuSec*1e6)), "memory.stat": fmt.Sprintln("anon", working),
		"cgroup.procs": "", "user/task_0/cgroup.procs": fmt.Sprintln(pid),
	})
	rig.WriteFiles(n.T, filepath.Join(n.root, "proc", fmt.Sprint(pid)), files{
		"stat":    fmt.Sprintf("%d (%s) S 1 1 1 0 -1 0 0 0 0 0 0 0 0 0 20 0 2 0 0 0 1 0\n", pid, program),
		"environ": strings.ReplaceAll(environment, " ", "\x00"),
	})
}

func (n *node) endStep(name string) { rig.Must(n.T, os.RemoveAll(filepath.Join(n.root, jobDir, name))) }

func (n *node) stepsAfter(seconds int, jobSec float64) {
	n.has(jobSec, 0, 0)
	n.now = n.now.Add(time.Duration(seconds) * time.Second)
	n.Sample(n.now, false)
}

func startSteps(t *testing.T, config Config) *node {
	n := newNode(t)
	n.has(7, 0, 0)
	rig.WriteFiles(t, filepath.Join(n.root, jobDir), files{"memory.stat": "anon 1\n"})
	n.step("step_batch", "slurm_script", "", 10, 1, 1)
	n.step("step_0", "jobmon", "SLURM_JOB_NAME=jobmon", 11, 1, 1)
	config.Scheduler = slurm.Scheduler{}.Traits()
	n.start(config)
	return n
}

func (n *node) wantSteps(wanted string) {
	n.Helper()
	event := eventOf[schema.Steps](n.Events(End))
	var got []string
	for _, s := range event.Steps {
		got = append(got, fmt.Sprintf("%d %s/%s %v-%v cpu=%v mem=%d running=%v secondary=%v",
			s.ID, s.JobName, s.Program, s.Start-1_700_000_000, s.End-1_700_000_000, *s.CPUCoreSeconds, *s.MemWorkingPeakBytes, s.Running, s.Secondary))
	}
	if text := strings.Join(append(got, fmt.Sprint("unseen ", event.UnseenCPUSec)), "\n"); text != wanted {
		n.Errorf("got\n%s\nwant\n%s", text, wanted)
	}
}

func TestAStepKeepsWhatItUsedAfterItsLastReading(t *testing.T) {
	n := startSteps(t, Config{})
	n.step("step_1", "bwa", "TOKEN=secret SLURM_JOB_NAME=align SLURM_NODEID=0", 20, 2, 900)
	n.stepsAfter(1, 9)
	n.step("step_1", "bwa", "", 20, 4, 500)
	n.stepsAfter(1, 11)
	// The next step begins within the same tick, so the number of cgroups stays the same.
	n.endStep("step_1")
	n.step("step_2", "sort", "SLURM_JOB_NAME=night SLURM_NODEID=1", 21, 0.25, 70)
	n.step("step_batch", "slurm_script", "", 10, 1.5, 1)
	n.stepsAfter(1, 12.75)
	n.wantSteps("1 align/bwa 0-2.5 cpu=5 mem=900 running=false secondary=false\n2 night/sort 2-3 cpu=0.25 mem=70 running=true secondary=true\nunseen 0")
}

func TestStepsBetweenTwoReadingsAreAddedUp(t *testing.T) {
	n := startSteps(t, Config{})
	n.stepsAfter(30, 19)
	n.wantSteps("unseen 12")
}

func TestAStepEndsWithTheJobsCgroup(t *testing.T) {
	n := startSteps(t, Config{Outside: true})
	n.step("step_1", "bwa", "", 20, 2, 900)
	n.stepsAfter(1, 9)
	n.vanish()
	n.now = n.now.Add(time.Second)
	n.Sample(n.now, false)
	n.wantSteps("1 /bwa 0-1.5 cpu=2 mem=900 running=false secondary=false\nunseen 0")
}

func TestAStepKeepsItsCPUTimeWhenTheCountersGoFirst(t *testing.T) {
	n := startSteps(t, Config{})
	n.step("step_1", "bwa", "", 20, 2, 900)
	n.stepsAfter(1, 9)
	rig.WriteFiles(t, filepath.Join(n.root, jobDir), files{"cpu.stat": "", "step_1/cpu.stat": ""})
	n.now = n.now.Add(time.Second)
	n.Sample(n.now, false)
	n.wantSteps("1 /bwa 0-1 cpu=2 mem=900 running=true secondary=false\nunseen 0")
}

func TestStepsCanBeDisabled(t *testing.T) {
	n := startSteps(t, Config{Disabled: []string{schema.SourceSteps}})
	n.step("step_1", "bwa", "", 20, 2, 900)
	n.stepsAfter(1, 9)
	if event := eventOf[schema.Steps](n.Events(End)); event != nil {
		t.Errorf("got %+v", event)
	}
}
