package summary

import (
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// steadyFold leaves out the start of each attempt: a requeued job warms up again.
type steadyFold struct {
	attempts []*phase
	elapsed  float64 // time measured in the last attempt
}

func (f *steadyFold) add(s *step, attempt int, after float64) {
	if len(f.attempts) == 0 || f.attempts[len(f.attempts)-1].attempt != attempt {
		f.attempts, f.elapsed = append(f.attempts, &phase{attempt: attempt}), 0
	}
	f.elapsed = metric.Round(f.elapsed+s.seconds, 3)
	p := f.attempts[len(f.attempts)-1]
	if p.duration == 0 {
		p.start = s.T - min(max(f.elapsed-after, 0), s.seconds)
	}
	if p.end = s.T; f.elapsed > after && s.seconds > 0 {
		p.add(s, min((f.elapsed-after)/s.seconds, 1), true)
	}
}

// result has a phase for each attempt.
func (f *steadyFold) result() (attempts []schema.Phase) {
	for _, p := range f.attempts {
		attempts = append(attempts, p.describe())
	}
	return attempts
}

// steadyOf adds up the attempts, each of which is merged over nodes already.
func steadyOf(attempts []schema.Phase, after float64) *schema.Steady {
	var all stretch
	var duration float64
	for _, attempt := range attempts {
		all.join(&attempt.Stretch)
		duration += attempt.DurationSec
	}
	all.duration = duration
	return &schema.Steady{AfterSec: after, Stretch: all.result()}
}
