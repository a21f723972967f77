package slurm

import (
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// gresInTRES reads a list such as "cpu=4,gres/gpu:a100=2,gres/gpu=2", or returns nil.
func gresInTRES(list, name string) *int {
	typed := 0
	for item := range strings.SplitSeq(list, ",") {
		if key, amount, _ := strings.Cut(item, "="); key == "gres/"+name {
			return scheduler.Count(amount)
		} else if strings.HasPrefix(key, "gres/"+name+":") { // the same devices again, by type
			typed += scheduler.CountOrZero(amount)
		}
	}
	return times(typed, 1)
}

// requestedGRES reads a job's request. It is for the sites whose TRES leave
// GPUs out, as they do unless AccountingStorageTRES lists them.
func requestedGRES(field map[string]string, name string) *int {
	nodes, _, _ := strings.Cut(field["NumNodes"], "-")
	for _, per := range []struct{ key, units string }{
		{"TresPerJob", "1"}, {"TresPerNode", nodes}, {"TresPerTask", field["NumTasks"]}, {"TresPerSocket", ""},
	} {
		if n := gresIn(field[per.key], name); n > 0 {
			return times(n, scheduler.CountOrZero(per.units))
		}
	}
	return new(0)
}

// gresIn adds up one resource in a list such as "gres/gpu:a100:2,gres/nic:1". Releases write
// "gpu", "gres:gpu" or "gres/gpu", and ":" or "=" before the count.
func gresIn(list, name string) (sum int) {
	for item := range strings.SplitSeq(list, ",") {
		parts := strings.FieldsFunc(item, func(r rune) bool { return r == ':' || r == '/' || r == '=' })
		if len(parts) > 0 && parts[0] == "gres" {
			parts = parts[1:]
		}
		if len(parts) > 0 && parts[0] == name {
			sum += opt.Or(scheduler.Count(parts[len(parts)-1]), 1)
		}
	}
	return sum
}

// gpusInEnv takes the job's GPUs from its environment, where that tells them.
func gpusInEnv(j *scheduler.Job, env scheduler.Env) *int {
	// These echo the request, as "2" or "a100:2,v100:1".
	echoed := func(name string) int {
		if env.Get(name) == "" {
			return 0
		}
		return gresIn("gpu:"+strings.ReplaceAll(env.Get(name), ",", ",gpu:"), "gpu")
	}
	switch ids := env.Get("SLURM_JOB_GPUS"); {
	case j.Booking.SharesGPU(): // ids are then the cards that it has a part of
		return new(0)
	case len(j.Nodes) == 1 && ids != "":
		return new(strings.Count(ids, ",") + 1)
	case echoed("SLURM_GPUS") > 0:
		return new(echoed("SLURM_GPUS"))
	}
	return times(echoed("SLURM_GPUS_PER_NODE"), len(j.Nodes))
}

// times is nil if either is unknown, or it is beyond belief.
func times(a, b int) *int {
	const most = 1 << 24
	if a <= 0 || b <= 0 || a > most || b > most {
		return nil
	}
	return new(a * b)
}

// AllocatedGPUs returns the GPUs of the step, or outside a step those of the job.
func (Scheduler) AllocatedGPUs(env scheduler.Env) string {
	if list := env.Get("SLURM_STEP_GPUS"); list != "" || inStep(env) {
		return list // in a step, SLURM_JOB_GPUS is the first node's list
	}
	return env.Get("SLURM_JOB_GPUS")
}
