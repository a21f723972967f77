package load

import (
	"time"

	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/summary"
)

// addSchedulersEnd is for a job whose logs leave its outcome open. An answer
// that "jobsum merge" saved is used first, since schedulers forget.
func (s Settings) addSchedulersEnd(j *Job) {
	m := &j.Merged
	if s.Reading.Follow || !outcome.IsOpen(m) {
		return
	}
	if saved, err := summary.ReadMerged(j.FS(), j.Manifest.MergedSummary); err == nil && saved.Attempt == m.Attempt && saved.SamplesTotal == m.SamplesTotal {
		m.SchedulerEnd = saved.SchedulerEnd
	}
	if m.SchedulerEnd == nil && s.AskEnd != nil {
		var err error
		if m.SchedulerEnd, err = s.AskEnd(m); err != nil {
			j.Notes = append(j.Notes, err)
		}
	}
	if m.SchedulerEnd != nil {
		m.Outcome = outcome.Of(m, time.Now())
	}
}
