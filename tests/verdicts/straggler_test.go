package verdicts

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/synth"
)

// slowed multiplies the use of some nodes' CPUs and GPUs between two times, in minutes.
func slowed(factor, from, to float64, ranks ...int) func(int, time.Duration, *synth.Load) {
	return func(rank int, at time.Duration, l *synth.Load) {
		if during(at, from, to) && slices.Contains(ranks, rank) {
			l.CPU, l.GPUBusy, l.GPUWork = factor*l.CPU, factor*l.GPUBusy, factor*l.GPUWork
		}
	}
}

func TestWhatIsAStraggler(t *testing.T) {
	oneGPUStops := func(rank int, at time.Duration, s *schema.Sample) {
		if rank == 0 && during(at, 20, 30) {
			s.GPUs[1].UtilPct = new(0.0)
		}
	}
	for name, test := range map[string]struct {
		job  synth.Job // of an hour on four nodes, unless it says otherwise
		want string
	}{
		"a node stops":             {synth.Job{Shape: slowed(0, 20, 30, 2)}, "n003 20-30"},
		"a node slows to a third":  {synth.Job{Shape: slowed(0.33, 20, 30, 2)}, "n003 20-30"},
		"a node slows by a fifth":  {synth.Job{Shape: slowed(0.8, 20, 30, 2)}, ""},
		"for three minutes":        {synth.Job{Shape: slowed(0, 20, 23, 2)}, ""},
		"until the end":            {synth.Job{Shape: slowed(0, 50, 60, 2)}, "n003 50-60"},
		"from the start":           {synth.Job{Shape: slowed(0, 0, 10, 2)}, "n003 0-10"},
		"one of two":               {synth.Job{Nodes: 2, Shape: slowed(0, 20, 30, 1)}, "n002 20-30"},
		"a node's GPUs stop":       {synth.Job{GPUs: 2, Shape: slowed(0, 20, 30, 2)}, "n003 20-30"},
		"one GPU stops":            {synth.Job{GPUs: 4, Sample: oneGPUStops}, "n001 " + synth.GPUUUID(0, 1) + " 20-30"},
		"one GPU of a single node": {synth.Job{Nodes: 1, GPUs: 4, Sample: oneGPUStops}, "n001 " + synth.GPUUUID(0, 1) + " 20-30"},
		"all pause together":       {synth.Job{Shape: slowed(0.1, 20, 30, 0, 1, 2, 3)}, ""},
		"a serial stage":           {synth.Job{Shape: slowed(0, 20, 30, 1, 2, 3)}, ""},
		"a node that never works":  {synth.Job{Shape: slowed(0, 0, 60, 2)}, ""}, // which is the advice idle_node
		"phases":                   {synth.Job{GPUs: 2, Marks: synth.Phases(time.Hour)}, ""},
		"nodes that take turns": {synth.Job{Shape: func(rank int, at time.Duration, l *synth.Load) {
			slowed(0, float64(10*rank+10), float64(10*rank+20), rank)(rank, at, l)
		}}, ""},
		"a stop in a slower phase": {synth.Job{Shape: func(rank int, at time.Duration, l *synth.Load) {
			slowed(0.4, 10, 60, rank)(rank, at, l)
			slowed(0, 30, 40, 2)(rank, at, l)
		}}, "n003 30-40"},
		"one node writes a checkpoint": {synth.Job{Shape: func(rank int, at time.Duration, l *synth.Load) {
			if rank == 0 && during(at, 20, 35) {
				*l = *synth.Saving()
			}
		}}, ""},
		"CPUs differ while GPUs work": {synth.Job{GPUs: 2, Shape: func(rank int, at time.Duration, l *synth.Load) {
			if rank == 0 && during(at, 20, 35) {
				l.CPU /= 10
			}
		}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			j := test.job
			j.Nodes, j.Duration, j.Interval = cmp.Or(j.Nodes, 4), time.Hour, 20*time.Second
			if got := warningsOf(read(t, write(t, j)), schema.WarningStraggler); got != test.want {
				t.Errorf("the stragglers are %q, not %q", got, test.want)
			}
		})
	}
}
