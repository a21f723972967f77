package pbs

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// Exit_status is 256+N after signal N, and negative where PBS itself ended the job.
const (
	exitKilled = 256 + 9

	// The limits have codes from OpenPBS 22.05.
	exitCPUsBurst = -24
	exitCPUsSum   = -25
	exitVMem      = -26
	exitMem       = -27
	exitCPUTime   = -28
	exitWalltime  = -29
)

// exitOf reads an Exit_status.
func exitOf(status int) schema.Exit {
	switch status {
	case exitKilled: // the job's login shell, which only qdel and the OOM killer reach
		return scheduler.ExitWith(137, outcome.Cancelled)
	case exitWalltime:
		return scheduler.TimedOut()
	case exitMem, exitVMem:
		return scheduler.ExitWith(143, outcome.OutOfMemory)
	case exitCPUTime:
		return scheduler.ExitWith(status, "(over its cput limit)")
	case exitCPUsBurst, exitCPUsSum:
		return scheduler.ExitWith(status, "(over its ncpus limit)")
	case -3, -11, -12, -14, -15, -16, -18, -20: // qrerun is -11; the others follow a checkpoint, a hook's request or a node's failure
		return scheduler.Requeued()
	case -19: // a hook asked for the job to be deleted
		return scheduler.ExitWith(143, outcome.Cancelled)
	case -1, -2, -10, -13, -17, -21, -22, -23, -30:
		return scheduler.ExitWith(status, "(PBS could not start it)")
	}
	switch {
	case status > 256:
		return schema.ExitOf(new(status - 128))
	case status >= 0:
		return schema.ExitOf(&status)
	}
	return schema.Exit{ExitReason: fmt.Sprintf("%s: PBS ended the job with Exit_status %d", schema.Unknown, status)}
}

// fromTorque translates the codes that Torque uses for its limits.
func fromTorque(status int) int {
	if translated, isLimit := map[int]int{-10: exitMem, -11: exitWalltime, -12: exitCPUTime}[status]; isLimit {
		return translated
	}
	return status
}
