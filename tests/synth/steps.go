package synth

import (
	"time"

	"github.com/jobmon/jobmon/schema"
)

// WithSteps makes the job run count steps one after another on all its nodes. They take the names in turn.
func (j Job) WithSteps(count int, names ...string) Job {
	each, start := j.Duration.Seconds()/float64(count), float64(DefaultStart().Unix())
	j.Extra = func(rank int, at time.Duration) []any {
		event := &schema.Steps{Event: schema.EventSteps, T: start + at.Seconds(), Steps: []schema.StepReading{}}
		ended := func(by time.Duration) int {
			return int(int64(count) * max(by, 0).Milliseconds() / j.Duration.Milliseconds())
		}
		for id := ended(at - j.Interval); id < ended(at); id++ {
			event.Steps = append(event.Steps, schema.StepReading{
				ID: id, Program: names[id%len(names)], Start: start + each*float64(id), End: start + each*float64(id+1),
				Secondary: rank > 0, CPUCoreSeconds: new(2 * each), MemWorkingPeakBytes: new(uint64(1+id%len(names)) << 30),
			})
		}
		return []any{event}
	}
	return j
}
