package slurm

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

// Step ids from here up are the batch, extern and interactive steps.
const firstSpecialStep = 0xfffffff0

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
		WorkDir:     env.First("PWD", "SLURM_SUBMIT_DIR"),
		CPUsPerTask: scheduler.CountOrZero(env.Get("SLURM_CPUS_PER_TASK")),
		Task:        cmp.Or(scheduler.MPITask(env, host, env.Get("SLURM_STEP_ID")), srunTask(env)),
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
	err := readNodes(&job, env)
	readBooking(&job, env)
	return job, err
}

func srunTask(env scheduler.Env) *scheduler.Task {
	step := scheduler.Count(env.First("SLURM_STEP_ID", "SLURM_STEPID"))
	isShell := env.Get("SLURM_PTY_PORT") != "" && env.Get("SLURM_STEP_NUM_TASKS") == "1"
	if step == nil || *step >= firstSpecialStep || isShell {
		return nil
	}
	nodes, _ := expandHosts(env.Get("SLURM_STEP_NODELIST")) // else all the job's nodes stand for the step's
	if here := env.Get("SLURMD_NODENAME"); nodes != nil && here != "" && !slices.Contains(nodes, here) {
		return nil // the variables are those of the step that submitted this job
	}
	return &scheduler.Task{Launch: "step:" + env.First("SLURM_STEP_ID", "SLURM_STEPID"), Rank: env.Get("SLURM_PROCID"), Nodes: nodes}
}

func readNodes(j *scheduler.Job, env scheduler.Env) error {
	names, err := expandHosts(env.First("SLURM_JOB_NODELIST", "SLURM_NODELIST"))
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
	b.NGPUs = gpusInEnv(j, env)
	// These echo the request, in MiB. 0 is the whole node, whose size they do not tell.
	if mib := scheduler.CountOrZero(env.Get("SLURM_MEM_PER_NODE")) * len(j.Nodes); mib > 0 {
		b.MemBytes = new(uint64(mib) << 20)
	} else if mib := scheduler.CountOrZero(env.Get("SLURM_MEM_PER_CPU")) * scheduler.SumCPUs(j.Nodes); mib > 0 {
		b.MemBytes = new(uint64(mib) << 20)
	}
	start, end := scheduler.CountOrZero(env.Get("SLURM_JOB_START_TIME")), scheduler.CountOrZero(env.Get("SLURM_JOB_END_TIME"))
	if start > 0 {
		b.JobStart = new(float64(start))
	}
	const year = 365 * 24 * 3600 // how far off the end of a job with no limit is put
	if start > 0 && end > start && end-start < year {
		b.WalltimeSec = new(uint64(end - start))
	}
}
