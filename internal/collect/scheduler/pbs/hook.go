package pbs

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// The arguments of the classic prologue and epilogue. A hook passes the first three.
const (
	argJobID  = 0
	argUser   = 1
	argGroup  = 2
	argLimits = 5
	argUsed   = 6
	argExit   = 9
)

// ReadHook reads the call of a hook, or of a classic prologue or epilogue. It
// gives no start time: PBS starts its clock only after these have run.
func (Scheduler) ReadHook(call scheduler.Hook) (job scheduler.HookJob, ok bool) {
	args := make([]string, argExit+1)
	if copy(args, call.Args) == 0 {
		args[argJobID] = call.Env.Get("PBS_JOBID")
	}
	job.Job, job.Owner = fromID(args[argJobID]), scheduler.Owner{User: args[argUser], Group: args[argGroup]}
	job.NodeName, job.Lineage.Attempt = call.NodeName, opt.Value(call.Attempt)
	job.Booking.Exclusive = isExclusive(call.Place)
	if call.ExecHost == "" && call.NodeName == "" {
		job.NodeIndex = new(0) // the classic prologue runs on the first node only
	}
	job.NodeListErr = readExecHost(&job.Job, call.ExecHost)

	limits, used := scheduler.Env(strings.Split(args[argLimits], ",")), scheduler.Env(strings.Split(args[argUsed], ","))
	job.Exit, job.WalltimeUsedSec = schema.ExitOf(nil), opt.Value(cmp.Or(call.WalltimeUsedSec, parseSeconds(used.Get("walltime"))))
	switch status, err := strconv.Atoi(args[argExit]); {
	case call.Status != nil:
		job.Exit = exitOf(*call.Status)
	case err != nil:
	case limits.Get("place") == "" && limits.First("nodes", "neednodes", "procs") != "":
		job.Exit = exitOf(fromTorque(status))
	default:
		job.Exit = exitOf(status)
	}
	return job, job.ID != ""
}
