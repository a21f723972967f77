package scheduler

import (
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Terminated is the exit of a job that the scheduler ended.
func Terminated() schema.Exit { return schema.ExitOf(new(143)) }

// TimedOut is the exit of a job that ran into its time limit.
func TimedOut() schema.Exit {
	exit := Terminated()
	exit.ExitReason += " (time limit reached)"
	return exit
}

// Requeued is the exit of an attempt that the scheduler ended to run the job again.
func Requeued() schema.Exit {
	exit := Terminated()
	exit.ExitReason += " " + metric.Requeued
	return exit
}
