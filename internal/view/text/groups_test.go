package text

import (
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

func TestStagesAreListedInOrderAndStepsByName(t *testing.T) {
	job := synth.Job{Nodes: 2, CPUs: 4, Duration: time.Hour, Interval: time.Minute, WholeNode: true}
	job.Shape = func(_ int, at time.Duration, l *synth.Load) {
		if *l = (synth.Load{Program: "bwa", CPU: 1, Memory: 0.25}); at > 40*time.Minute {
			*l = synth.Load{Program: "sam\x1btools", CPU: 0.25, Memory: 0.5}
		}
	}
	got := strings.Join(strings.Fields(sceneOf(t, job.WithSteps(10_000, "align", "call"), "").on(utf8At80())), " ")
	for _, want := range []string{
		"│bwa │sam", "STAGE NODES TIME CORES MEM/NODE READ WRITTEN bwa 2 40m00s 8 4 GiB", "tools 2 20m00s 2 8 GiB",
		"STEP COUNT NODES TIME CORES MEM/NODE align 5000 2 30m00s 4 1 GiB call 5000 2 30m00s 4 2 GiB",
	} {
		if !strings.Contains(got, want) || strings.Contains(got, "\x1b") {
			t.Errorf("%q is not in %q", want, got)
		}
	}
}

func TestOnlyWhatNoProgramHasIsUnattributed(t *testing.T) {
	for seconds, want := range map[float64]string{1: "unattributed: 10 core-seconds", 9: "the rest: 10 core-seconds"} {
		j := &job{}
		j.CPUCoreSeconds, j.UnattributedCPUSec = 100, new(10-seconds)
		j.Programs = []schema.Program{{Name: "a", CPUSec: 40}, {Name: "b", CPUSec: 30}, {Name: "c", CPUSec: 20}, {Name: "d", CPUSec: seconds}}
		if lines := j.programs(); len(lines) != 4 || !strings.HasPrefix(lines[3], want) {
			t.Errorf("the lines are %q, and the last should be %q", lines, want)
		}
	}
}
