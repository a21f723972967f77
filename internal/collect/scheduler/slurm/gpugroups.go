package slurm

import (
	"regexp"
	"slices"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// gpuGroup is those of a job's nodes that have one number of GPUs.
type gpuGroup struct {
	Hostlist    string
	Nodes, GPUs int
}

// askGPUGroups asks Slurm for the GPUs on each of the nodes, if the job requested them
// in all or for each task. A step inherits that request, and with one task on
// each node it gets too few, or is refused. nil means that there is no need, or no answer.
func askGPUGroups(j *scheduler.Job, env scheduler.Env) []gpuGroup {
	if env.First("SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_NTASKS_PER_GPU") == "" && gresIn(env.Get("SLURM_TRES_PER_TASK"), "gpu") == 0 {
		return nil
	}
	text, _ := showJob(j.ID, env, scheduler.AskTimeout, "--details") // the query for the booking reports any error
	return gpuGroups(jobRecord(text, j.ID), len(j.Nodes))
}

// gpuGroups reads lines such as "Nodes=n[1-2] CPU_IDs=0 Mem=200 GRES=gpu:2(IDX:0,3)".
// It returns nil unless they cover all the nodes.
func gpuGroups(record string, nodes int) (groups []gpuGroup) {
	lines, indices := regexp.MustCompile(`(?m)^ *Nodes=(\S+) CPU_IDs=.* GRES=(\S*)`), regexp.MustCompile(`\([^)]*\)`)
	for _, line := range lines.FindAllStringSubmatch(record, -1) {
		names, err := expandHosts(line[1])
		if err != nil {
			return nil
		}
		nodes -= len(names)
		gpus := gresIn(indices.ReplaceAllString(line[2], ""), "gpu")
		if i := slices.IndexFunc(groups, func(s gpuGroup) bool { return s.GPUs == gpus }); i >= 0 {
			groups[i].Hostlist, groups[i].Nodes = groups[i].Hostlist+","+line[1], groups[i].Nodes+len(names)
		} else {
			groups = append(groups, gpuGroup{line[1], len(names), gpus})
		}
	}
	if nodes != 0 {
		return nil
	}
	return groups
}
