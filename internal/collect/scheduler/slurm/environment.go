package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Step ids from here up are the batch, extern and interactive steps. Slurm 26.05 prints them as negative.
const firstSpecialStep = 0xfffffff0

// aboutAYear is in seconds. Slurm gives a job with no time limit one of 365 days.
const aboutAYear = 364 * 24 * 3600

// Detect reads a job's variables or a Prolog's, which has fewer and spells some otherwise.
func (Scheduler) Detect(p scheduler.Process) (scheduler.Job, error) {
	env, host := p.Env, p.Host
	id := env.First("SLURM_JOB_ID", "SLURM_JOBID")
	job := scheduler.Job{
		ID: id, SLUID: env.Get("SLURM_JOB_SLUID"), NodeName: env.Get("SLURMD_NODENAME"),
		Identity: schema.Identity{
			JobID: id, UserID: env.Get("SLURM_JOB_USER"), JobName: env.Get("SLURM_JOB_NAME"),
			Queue: env.Get("SLURM_JOB_PARTITION"), Project: env.Get("SLURM_JOB_ACCOUNT"),
		},
		Lineage: schema.Lineage{
			Cluster:    env.Get("SLURM_CLUSTER_NAME"),
			Attempt:    1 + scheduler.CountOrZero(env.First("SLURM_RESTART_COUNT", "SLURM_JOB_RESTART_COUNT")),
			ArrayJobID: env.Get("SLURM_ARRAY_JOB_ID"), ArrayIndex: scheduler.Count(env.Get("SLURM_ARRAY_TASK_ID")),
		},
		WorkDir:         env.First("PWD", "SLURM_SUBMIT_DIR"),
		CPUsPerTask:     scheduler.CountOrZero(env.Get("SLURM_CPUS_PER_TASK")),
		OtherComponents: max(scheduler.CountOrZero(env.Get("SLURM_HET_SIZE"))-1, 0),
		Task:            cmp.Or(scheduler.MPITask(env, host, env.Get("SLURM_STEP_ID")), srunTask(env)),
	}
	// A script that was submitted from inside a step has that step's variables, and is no task.
	if job.Task != nil && strings.HasPrefix(job.Task.Launch, "step:") && strings.Contains(p.Cgroups, "/job_"+id+"/step_batch") {
		job.Task = nil
	}
	if job.Identity.Project == "(null)" {
		job.Identity.Project = ""
	}
	job.Elsewhere = job.NodeName == "" && scheduler.Short(env.Get("SLURM_SUBMIT_HOST")) == host
	if job.Task == nil { // in a step it counts the step's nodes
		job.NodeIndex = scheduler.Count(env.Get("SLURM_NODEID"))
	}
	err := readNodes(&job, env.First("SLURM_JOB_NODELIST", "SLURM_NODELIST"), env)
	readBooking(&job, env)
	return job, err
}

// inStep reports whether env is that of a step that srun started.
func inStep(env scheduler.Env) bool {
	step := scheduler.Count(env.First("SLURM_STEP_ID", "SLURM_STEPID"))
	return step != nil && *step < firstSpecialStep
}

func srunTask(env scheduler.Env) *scheduler.Task {
	isShell := env.Get("SLURM_PTY_PORT") != "" && env.Get("SLURM_STEP_NUM_TASKS") == "1"
	if !inStep(env) || isShell {
		return nil
	}
	nodes, _ := expandHosts(env.Get("SLURM_STEP_NODELIST")) // else all the job's nodes stand for the step's
	if here := env.Get("SLURMD_NODENAME"); nodes != nil && here != "" && !slices.Contains(nodes, here) {
		return nil // the variables are those of the step that submitted this job
	}
	return &scheduler.Task{Launch: "step:" + env.First("SLURM_STEP_ID", "SLURM_STEPID"), Rank: env.Get("SLURM_PROCID"), Nodes: nodes}
}

func readNodes(j *scheduler.Job, list string, env scheduler.Env) error {
	names, err := expandHosts(list)
	cpus := expandCounts(env.Get("SLURM_JOB_CPUS_PER_NODE"), len(names))
	tasks := expandCounts(env.Get("SLURM_TASKS_PER_NODE"), len(names))
	for i, name := range names {
		j.Nodes = append(j.Nodes, scheduler.Node{Name: name, CPUs: cpus[i], Tasks: tasks[i]})
	}
	return err
}

// readBooking takes what the environment can tell, in case the query fails.
func readBooking(j *scheduler.Job, env scheduler.Env) {
	b := &j.Booking
	if cpus := scheduler.SumCPUs(j.Nodes); cpus > 0 {
		b.NCPUs = &cpus
	}
	b.GPUShards = opt.Value(times(scheduler.CountOrZero(env.Get("SLURM_SHARDS_ON_NODE")), len(j.Nodes)))
	// gres/mps gives a part of one card. A user may also set its variable for a whole card, which only the query tells.
	if card := env.Get("SLURM_JOB_GPUS"); card != "" && !strings.Contains(card, ",") && env.First("SLURM_GPUS", "SLURM_GPUS_PER_NODE") == "" {
		b.GPUMPS = scheduler.CountOrZero(env.Get("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"))
	}
	b.NGPUs = gpusInEnv(j, env)
	// These echo the request, in MiB. 0 is the whole node, whose size they do not tell.
	if mib := scheduler.CountOrZero(env.Get("SLURM_MEM_PER_NODE")) * len(j.Nodes); mib > 0 {
		setMemory(j, uint64(mib)<<20, len(j.Nodes))
	} else if mib := scheduler.CountOrZero(env.Get("SLURM_MEM_PER_CPU")) * scheduler.SumCPUs(j.Nodes); mib > 0 {
		setMemory(j, uint64(mib)<<20, len(j.Nodes))
		b.Options = "--mem-per-cpu"
	}
	start, end := scheduler.CountOrZero(env.Get("SLURM_JOB_START_TIME")), scheduler.CountOrZero(env.Get("SLURM_JOB_END_TIME"))
	if start > 0 {
		b.JobStart = new(float64(start))
	}
	if start > 0 && end > start {
		setTimeLimit(j, end-start)
	}
}

func setTimeLimit(j *scheduler.Job, sec int) {
	j.Booking.WalltimeSec = new(uint64(sec))
	if j.NoTimeLimit = sec >= aboutAYear; j.NoTimeLimit {
		j.Booking.WalltimeSec = nil
	}
}

// setMemory takes 1 MiB a node for no limit. That is RealMemory's default, at sites that do not schedule memory.
func setMemory(j *scheduler.Job, bytes uint64, nodes int) {
	j.Booking.MemBytes = &bytes
	if j.NoMemLimit = bytes <= uint64(max(nodes, 1))<<20; j.NoMemLimit {
		j.Booking.MemBytes = nil
	}
}
