package verdicts

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

// growing is a job of two hours with 32 GiB, whose memory is a function of the share of its time that has passed.
func growing(memory func(x float64) float64) synth.Job {
	return synth.Job{Duration: 2 * time.Hour, Interval: 20 * time.Second, WholeNode: true, Shape: func(_ int, at time.Duration, l *synth.Load) {
		l.Memory = memory(at.Hours() / 2)
	}}
}

func TestWhatIsASteadyClimb(t *testing.T) {
	teeth := func(x, n float64) float64 { return x*n - math.Floor(x*n) }
	for name, test := range map[string]struct {
		memory     func(x float64) float64
		gibPerHour float64 // 0 if it is no climb
	}{
		"a leak":                       {func(x float64) float64 { return 0.1 + x/2 }, 8},
		"a leak after a quick start":   {func(x float64) float64 { return min(10*x, 0.3) + x/4 }, 4},
		"a leak under a collector":     {func(x float64) float64 { return 0.1 + x/2 + teeth(x, 45)/10 }, 8},
		"a leak in each of ten epochs": {func(x float64) float64 { return 0.1 + math.Floor(10*x-0.001)/20 }, 8},
		"a leak that begins late":      {func(x float64) float64 { return 0.1 + max(x-0.6, 0) }, 16},
		"a leak, and then a small stage": {func(x float64) float64 {
			if x > 0.8 {
				return 0.05
			}
			return 0.1 + x/2
		}, 8},
		"a level":                     {func(float64) float64 { return 0.5 }, 0},
		"a creep of 3%":               {func(x float64) float64 { return 0.5 + 0.015*x }, 0},
		"a ramp that levels off":      {func(x float64) float64 { return 0.1 + min(x, 0.4) }, 0},
		"a ramp that levels off late": {func(x float64) float64 { return 0.1 + min(x, 0.8) }, 0},
		"a cache that fills":          {func(x float64) float64 { return 0.8 - 0.7*math.Exp(-2*x) }, 0},
		"three stages":                {func(x float64) float64 { return 0.2 + math.Floor(2.99*x)/4 }, 0},
		"three passes":                {func(x float64) float64 { return 0.1 + teeth(x, 2.99)/2 }, 0},
		"a jump at the end":           {func(x float64) float64 { return 0.1 + 10*max(x-0.95, 0) }, 0},
	} {
		t.Run(name, func(t *testing.T) {
			m := read(t, write(t, growing(test.memory)))
			if advice := adviceOf(m, "memory_growth"); (advice != "") != (test.gibPerHour > 0) {
				t.Fatalf("the advice is %q", advice)
			} else if advice != "" {
				wantIn(t, advice, "python3")
				rig.Between(t, "the rate", m.MemoryGrowth.BytesPerSec*3600/(1<<30), 0.88*test.gibPerHour, 1.12*test.gibPerHour)
			}
		})
	}
}

func TestARunningJobIsToldWhenItsMemoryRunsOut(t *testing.T) {
	j := growing(func(x float64) float64 { return 0.25 + x/2 }) // full after three hours
	j.Running, j.Start, j.Walltime = true, time.Now().Add(-j.Duration).Truncate(j.Interval), 5*time.Hour
	j.Start = j.Start.Add(time.Hour) // a clock that is ahead keeps it running, however slow this test is
	m := read(t, write(t, j))
	rig.Between(t, "hours until it is full", (*m.MemoryGrowth.LimitAt-m.Attempts[0].Start)/3600, 2.99, 3.01)
	wantIn(t, adviceOf(m, "memory_growth"), "will reach the memory limit in", "before the time limit")

	j.Walltime = 150 * time.Minute
	if advice := adviceOf(read(t, write(t, j)), "memory_growth"); advice == "" || strings.Contains(advice, "will reach") {
		t.Errorf("with an earlier time limit, the advice is %q", advice)
	}
}

func TestOnlyAJobThatDoesNotLeakIsToldToDoubleItsMemory(t *testing.T) {
	killed := func(memory func(x float64) float64) *schema.Merged {
		j := growing(memory)
		j.ExitStatus, j.Summaries = 137, true
		shape := j.Shape
		j.Shape = func(rank int, at time.Duration, l *synth.Load) {
			if shape(rank, at, l); at == j.Duration {
				l.Memory, l.OOMKills = 0.001, 1
			}
		}
		return read(t, write(t, j))
	}
	wantIn(t, adviceOf(killed(func(float64) float64 { return 0.9 }), "oom"), "Ask for 64 GiB", "--mem=64G")

	m := killed(func(x float64) float64 { return 0.1 + 0.9*x })
	wantIn(t, adviceOf(m, "memory_growth"), "The memory of python3 grew steadily, by 14.4 GiB an hour")
	if advice := adviceOf(m, "oom"); advice == "" || strings.Contains(advice, "64") {
		t.Errorf("after a leak, the advice is %q", advice)
	}
}
