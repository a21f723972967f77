package known

import (
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/schedulertest"
)

func TestWhoIsARank(t *testing.T) {
	for variables, want := range map[string]*scheduler.Task{
		"SLURM_JOB_ID=1 SLURM_PROCID=0":                                                 nil,
		"SLURM_JOB_ID=1 SLURM_STEP_ID=4294967290":                                       nil,
		"SLURM_JOB_ID=1 SLURM_STEP_ID=0 SLURM_PTY_PORT=1 SLURM_STEP_NUM_TASKS=1":        nil,
		"SLURM_JOB_ID=1 SLURM_STEP_ID=2 SLURM_PROCID=3 SLURM_STEP_NODELIST=n[2-3]":      {Launch: "step:2", Rank: "3", Nodes: []string{"n2", "n3"}},
		"SLURM_JOB_ID=1 SLURM_STEP_ID=2 OMPI_COMM_WORLD_RANK=5 PMIX_NAMESPACE=z":        {Launch: "mpi:z", Rank: "5"},
		"SLURM_JOB_ID=1 SLURM_STEP_ID=2 SLURM_STEP_NODELIST=n7 SLURMD_NODENAME=n1":      nil,
		"SLURM_JOB_ID=1 MPI_LOCALRANKID=1 PMI_SIZE=2 MPI_LOCALNRANKS=2":                 {Launch: "mpi:", Rank: "1", Nodes: []string{"n1"}},
		"PBS_JOBID=1.a PBS_TASKNUM=1":                                                   nil,
		"PBS_JOBID=1.a PBS_TASKNUM=00000001":                                            nil,
		"PBS_JOBID=1.a PBS_TASKNUM=20000001":                                            {Launch: "tasks", Rank: "20000001"},
		"PBS_JOBID=1.a PBS_TASKNUM=1 MPI_LOCALRANKID=0 PMI_RANK=4 SLURM_STEP_NODELIST=": {Launch: "mpi:1", Rank: "4"},
	} {
		job, _ := Detect(scheduler.Process{Env: strings.Fields(variables), Host: "n1"})
		schedulertest.Same(t, want, job.Task)
	}
}
