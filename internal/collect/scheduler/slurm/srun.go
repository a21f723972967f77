package slurm

import (
	"os/exec"
	"strconv"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// Launch returns one step, unless that would be given only some of the job's
// GPUs. A step can ask for all of them only where each of its nodes has as many.
func (Scheduler) Launch(l scheduler.Launch) (steps []*exec.Cmd, err error) {
	srun, err := l.Env.Program("srun", binDirs(l.Env)...)
	if err != nil {
		return nil, err
	}
	var groups []gpuGroup
	if l.AllGPUs {
		groups = askGPUGroups(l.Job, l.Env)
	}
	if groups == nil {
		return []*exec.Cmd{step(srun, len(l.Job.Nodes), l.Argv(""), l.Env)}, nil
	}
	for _, group := range groups {
		flags := []string{"--gpus-per-node=" + strconv.Itoa(group.GPUs)}
		if group.GPUs == 0 {
			flags[0] = "--gres=none"
		} else if group.Nodes == 1 { // Slurm 22.05 can refuse the other form
			flags[0] = "--gpus=" + strconv.Itoa(group.GPUs)
		}
		if len(groups) > 1 {
			flags = append(flags, "--nodelist="+group.Hostlist)
		}
		env := l.Env.Without("SLURM_GPUS=", "SLURM_GPUS_PER_", "SLURM_GRES=")
		steps = append(steps, step(srun, group.Nodes, append(flags, l.Argv("")...), env))
	}
	return steps, nil
}

func step(srun string, nodes int, arguments []string, env scheduler.Env) *exec.Cmd {
	count := strconv.Itoa(nodes)
	cmd := exec.Command(srun, append([]string{
		"--overlap", "--nodes=" + count, "--ntasks=" + count, "--ntasks-per-node=1", "--job-name=jobmon",
		// A logger is no MPI rank, and its end must not end the others.
		"--mpi=none", "--cpu-bind=none", "--kill-on-bad-exit=0", "--wait=0",
	}, arguments...)...)
	// srun reads the job's own layout from these, and would refuse or redirect ours.
	cmd.Env = env.Without(
		"SRUN_", "SLURM_NTASKS", "SLURM_NPROCS=", "SLURM_CPUS_PER_", "SLURM_TRES_PER_TASK=", "SLURM_GPUS_PER_TASK=",
		"SLURM_GPU_BIND=", "SLURM_TRES_BIND=", "SLURM_GPU_FREQ=",
		"SLURM_DISTRIBUTION=", "SLURM_HOSTFILE=", "SLURM_ARBITRARY_NODELIST=", "SLURM_HINT=", "SLURM_CPU_BIND", "SLURM_EXCLUSIVE=",
		"SLURM_STDINMODE=", "SLURM_STDOUTMODE=", "SLURM_STDERRMODE=", "SLURM_LABELIO=", "SLURM_TIMELIMIT=",
		"SLURM_TASK_PROLOG=", "SLURM_TASK_EPILOG=", "SLURM_PROLOG=", "SLURM_EPILOG=", "SLURM_CPU_FREQ_REQ=",
	)
	return cmd
}
