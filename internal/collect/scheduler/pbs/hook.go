package pbs

import (
	"fmt"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// The arguments of the classic prologue and epilogue. A hook passes the first three.
const (
	argJobID = 0
	argUser  = 1
	argGroup = 2
	argExit  = 9
)

// ReadHook reads the call of a hook, or of a classic prologue or epilogue.
func (Scheduler) ReadHook(call scheduler.Hook) (job scheduler.HookJob, ok bool) {
	args := make([]string, argExit+1)
	if copy(args, call.Args) == 0 {
		args[argJobID] = call.Env.Get("PBS_JOBID")
	}
	job.Job, job.Owner = fromID(args[argJobID]), scheduler.Owner{User: args[argUser], Group: args[argGroup]}
	job.NodeName, job.Lineage.Attempt = call.NodeName, opt.Value(call.Attempt)
	job.Booking.JobStart = new(float64(time.Now().UnixMilli()) / 1e3)
	if call.ExecHost == "" && call.NodeName == "" {
		job.NodeIndex = new(0) // the classic prologue runs on the first node only
	}
	job.NodeListErr = readExecHost(&job.Job, call.ExecHost)
	job.Exit = schema.ExitOf(nil)
	if call.Status != nil {
		job.Exit = exitOf(*call.Status)
	} else if status, err := strconv.Atoi(args[argExit]); err == nil {
		job.Exit = exitOf(status)
	}
	return job, job.ID != ""
}

// exitOf reads PBS's Exit_status: 256+N after signal N, and negative where
// PBS itself ended the job.
func exitOf(status int) schema.Exit {
	switch {
	case status > 256:
		return schema.ExitOf(new(status - 128))
	case status >= 0:
		return schema.ExitOf(&status)
	case status == -29:
		return scheduler.TimedOut()
	}
	return schema.Exit{ExitReason: fmt.Sprintf("%s: PBS ended the job with Exit_status %d", schema.Unknown, status)}
}
