// Package slurm reads Slurm's variables, asks scontrol about a job, and starts
// tasks with srun.
package slurm

import (
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Scheduler is Slurm. Its methods are described at [scheduler.Scheduler].
type Scheduler struct{}

// Traits returns the fixed facts of Slurm.
func (Scheduler) Traits() scheduler.Traits {
	return scheduler.Traits{
		Name: "slurm", Title: "Slurm",
		JobVariable: "SLURM_JOB_ID", OldJobVariable: "SLURM_JOBID", NodeListVariable: "SLURM_JOB_NODELIST",
		QueryProgram: "scontrol", Launchers: []string{"srun"}, Helpers: []string{"slurmstepd", "scontrol"}, ExecFailure: "execve()",
		Grace: 20 * time.Second, ForwardsInput: true, TerminatesTasks: true,
		ProjectInEnv: true, GPUsInHook: true, NumbersMIG: true,
		Steps:     scheduler.StepTraits{CgroupPrefix: "step_", NameVariable: "SLURM_JOB_NAME", NodeVariable: "SLURM_NODEID"},
		CgroupFix: "proctrack/cgroup",
		Fixes: map[string]string{
			schema.SourceCPU:     "set JobAcctGatherType=jobacct_gather/cgroup",
			schema.SourceCpuset:  "set ConstrainCores=yes with task/cgroup",
			schema.SourceMemory:  "set ConstrainRAMSpace=yes with task/cgroup",
			schema.SourceBlockIO: "add io to EnableExtraControllers (25.05 or later, on cgroup v2)",
		},
	}
}

// binDirs returns where Slurm's programs may be for a Prolog, which has no PATH.
func binDirs(env scheduler.Env) []string {
	if env.Get("PATH") != "" {
		return nil
	}
	return []string{"/opt/slurm/bin", filepath.Join(filepath.Dir(filepath.Dir(env.Get("SLURM_CONF"))), "bin")}
}
