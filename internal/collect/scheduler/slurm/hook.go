package slurm

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// ReadHook reads the environment of a Prolog or an Epilog, which have no arguments.
func (s Scheduler) ReadHook(call scheduler.Hook) (job scheduler.HookJob, ok bool) {
	env := call.Env
	if job.Job, job.NodeListErr = s.Detect(call.Process); job.ID == "" || len(call.Args) > 0 {
		return job, false
	}
	if len(job.Nodes) > 0 && len(job.Nodes) < scheduler.CountOrZero(env.Get("SLURM_JOB_NUM_NODES")) {
		forgetStepsNodes(&job.Job, call.Host)
	}
	if env.Get("SLURM_JOB_GPUS") != "" {
		job.GPUNumbering = gpuNumbering(env.Get("SLURM_CONF"), cmp.Or(job.NodeName, call.Host))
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

// forgetStepsNodes is for a Prolog that a step started, as happens without
// PrologFlags. It is given that step's nodes for the job's. The step's first
// node then asks for the true list, and the others read it in the manifest.
func forgetStepsNodes(job *scheduler.Job, host string) {
	job.NodeIndex = new(max(job.Rank(host), 0))
	job.Nodes, job.Booking.NCPUs, job.Booking.NGPUs, job.Booking.MemBytes = nil, nil, nil, nil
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
		return scheduler.ExitWith(137, outcome.OutOfMemory)
	case number > 0:
		return schema.ExitOf(new(128 + number))
	}
	return schema.ExitOf(scheduler.Count(code))
}
