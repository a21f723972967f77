package relay

import (
	"time"

	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/atomicfile"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/outcome"
)

// saveSchedulersEnd is for a job that was attached to. Its loggers are not told how it
// ended, and the scheduler soon forgets. If this fails, jobsum can still ask.
func (r *Relay) saveSchedulersEnd() {
	asker, canAsk := r.Plan.Scheduler().(scheduler.EndAsker)
	// The scheduler has no answer until the job's epilogues have run.
	for pause := time.Second; canAsk && pause < timeout.JobCompleting; pause *= 2 {
		if end, ended, _ := asker.AskEnd(r.Plan.Job.ID, r.Env, time.Now().Add(timeout.LateQuery)); ended {
			if merged, err := r.job.Merged(); err == nil && merged.Attempt == r.job.Attempt && outcome.IsOpen(&merged) {
				merged.SchedulerEnd = &end.Exit
				merged.Outcome = outcome.Of(&merged, time.Now())
				_ = atomicfile.WriteJSON(r.job.MergedPath(), merged) // no one is left to tell
			}
			return
		}
		time.Sleep(pause)
	}
}
