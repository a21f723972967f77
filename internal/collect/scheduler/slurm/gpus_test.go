package slurm

import (
	"testing"

	"github.com/jobmon/jobmon/internal/collect/scheduler/schedulertest"
	"github.com/jobmon/jobmon/tests/rig"
)

func TestGPUsInScontrolsAnswer(t *testing.T) {
	for fields, want := range map[string]*int{
		"AllocTRES=cpu=4,gres/gpu:a100=4,gres/gpu=4,gres/gpumem=0 TresPerNode=gres/gpu:1": new(4),
		"TRES=cpu=4,gres/gpu:a100=1,gres/gpu:v100=2":                                      new(3),
		"TRES=cpu=4":                                           new(0),
		"TRES=cpu=4 TresPerNode=gres:shard:8":                  new(0),
		"TRES=cpu=4 TresPerNode=gres:gpu:2":                    new(6),
		"TRES=cpu=4 TresPerNode=gpu:a100":                      new(3),
		"TRES=cpu=4 TresPerJob=gres/gpu:5 TresPerNode=gpu:1":   new(5),
		"TRES=cpu=4 TresPerTask=cpu=2,gres/gpu:1g.10gb=2":      new(24),
		"TRES=cpu=4 TresPerNode=gres/gpu:a100:2,gres/gpu:t4:1": new(9),
		"TRES=cpu=4 TresPerSocket=gres:gpu:1":                  nil,
	} {
		job := schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=7")
		rig.Must(t, readScontrol(&job, "JobId=7 JobName=x\n   UserId=ada(1) NumNodes=3 NumTasks=12 "+fields))
		schedulertest.Same(t, want, job.Booking.NGPUs)
	}
}

func TestGPUsInSlurmsEnvironment(t *testing.T) {
	for variables, want := range map[string]*int{
		"SLURM_JOB_NODELIST=n1 SLURM_JOB_GPUS=2,3":                  new(2),
		"SLURM_JOB_NODELIST=n[1-2] SLURM_JOB_GPUS=2,3":              nil,
		"SLURM_JOB_NODELIST=n[1-2] SLURM_GPUS=a100:2,v100:1":        new(3),
		"SLURM_JOB_NODELIST=n[1-2] SLURM_GPUS_PER_NODE=4":           new(8),
		"SLURM_JOB_NODELIST=n[1-2] SLURM_GPUS_PER_NODE=99999999999": nil,
	} {
		schedulertest.Same(t, want, schedulertest.Detect(t, Scheduler{}, "SLURM_JOB_ID=7 "+variables).Booking.NGPUs)
	}
}

func TestGPUGroups(t *testing.T) {
	const details = `JobId=7 JobName=x
   JOB_GRES=gpu:7
     Nodes=n[1-2] CPU_IDs=0-1 Mem=200 GRES=gpu:2(IDX:0,3)
     Nodes=n3 CPU_IDs=0 Mem=200 GRES=
     Nodes=n4 CPU_IDs=4 Mem=200 GRES=gpu:a100:1(IDX:1),gpu:t4:1(IDX:2),nic:4
   MinCPUsNode=1
`
	schedulertest.Same(t, []gpuGroup{{"n[1-2],n4", 3, 2}, {"n3", 1, 0}}, gpuGroups(details, 4))
	schedulertest.Same(t, nil, gpuGroups(details, 5))
}

func FuzzGPUsIn(f *testing.F) {
	for _, seed := range []string{"gres/gpu:a100:2,gres/nic:1", "gpu", "gres:", "gpu=9223372036854775807,gpu=9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, list string) {
		for _, share := range gpuGroups("Nodes=n1 CPU_IDs=0 GRES="+list, 1) {
			if share.Nodes != 1 {
				t.Fatalf("%q is %+v", list, share)
			}
		}
		if gpus := requestedGRES(map[string]string{"TresPerNode": list, "NumNodes": "2"}, "gpu"); gpus != nil && *gpus < 0 {
			t.Fatalf("%q is %d GPUs", list, *gpus)
		}
	})
}
