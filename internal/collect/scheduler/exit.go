package scheduler

import (
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// Terminated is the exit of a job that the scheduler ended.
func Terminated() schema.Exit { return schema.ExitOf(new(143)) }

// TimedOut is the exit of a job that ran into its time limit.
func TimedOut() schema.Exit { return ExitWith(143, outcome.TimeLimit) }

// Requeued is the exit of an attempt that the scheduler ended to run the job again.
func Requeued() schema.Exit { return ExitWith(143, outcome.Requeued) }

// ExitWith is an exit whose reason ends with its cause.
func ExitWith(status int, cause string) schema.Exit {
	exit := schema.ExitOf(&status)
	exit.ExitReason += " " + cause
	return exit
}
