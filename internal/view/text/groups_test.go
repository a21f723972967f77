package text

import (
	"strings"
	"testing"
	"time"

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
