package slurm

import (
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// ReadHook reads the environment of a Prolog or an Epilog, which have no arguments.
func (s Scheduler) ReadHook(call scheduler.Hook) (job scheduler.HookJob, ok bool) {
	env := call.Env
	if job.Job, job.NodeListErr = s.Detect(call.Process); job.ID == "" || len(call.Args) > 0 {
		return job, false
	}
	job.WorkDir = env.Get("SLURM_JOB_WORK_DIR")
	job.Owner = scheduler.Owner{
		User: env.Get("SLURM_JOB_USER"),
		UID:  accountID(env.First("SLURM_JOB_UID", "SLURM_UID")), GID: accountID(env.Get("SLURM_JOB_GID")),
	}
	if job.Exit = schema.ExitOf(call.Status); call.Status == nil {
		// An Epilog's environment is fixed when the job is cancelled, before the script has died, and so says 0.
		job.Exit = epilogExit(env)
		job.Doubtful = job.Exit.ExitStatus != nil && *job.Exit.ExitStatus == 0
	}
	return job, true
}

func accountID(text string) *int {
	n, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return nil
	}
	return new(int(n))
}

func epilogExit(env scheduler.Env) schema.Exit {
	code := env.Get("SLURM_JOB_EXIT_CODE2")
	if wait := scheduler.Count(env.Get("SLURM_JOB_EXIT_CODE")); code == "" && wait != nil {
		code = strconv.Itoa(*wait>>8&0xff) + ":" + strconv.Itoa(*wait&0x7f)
	}
	return parseExit(code)
}

// parseExit reads Slurm's "status:signal".
func parseExit(text string) schema.Exit {
	code, signal, _ := strings.Cut(text, ":")
	switch number := scheduler.CountOrZero(signal); {
	case number == 125: // Slurm's own code for an OOM kill
		exit := schema.ExitOf(new(137))
		exit.ExitReason += " (out of memory)"
		return exit
	case number > 0:
		return schema.ExitOf(new(128 + number))
	}
	return schema.ExitOf(scheduler.Count(code))
}
