package scheduler

import (
	"time"

	"github.com/jobmon/jobmon/schema"
)

// An EndAsker is a [Scheduler] that can say how a job ended, after it has gone.
type EndAsker interface {
	// AskEnd returns by the deadline. It reports false of a job that has not
	// ended, or that the scheduler no longer knows. id may be any text.
	AskEnd(id string, env Env, deadline time.Time) (end End, ended bool, err error)
}

// End is how the job that now has some id ended.
type End struct {
	schema.Exit
	// Start and Stop are the last attempt's, in Unix seconds; 0 if unknown.
	Start, Stop float64
}
