package scheduler

import (
	"regexp"
	"slices"
	"strings"
)

// GPUShare is those of a job's nodes that have one number of GPUs.
type GPUShare struct {
	Hostlist    string
	Nodes, GPUs int
}

// AskGPUShares asks Slurm for the GPUs on each of the nodes, if the job requested them
// in all or for each task. A step inherits that request, and with one task on
// each node it gets too few, or is refused. nil means that there is no need, or no answer.
func (j *Job) AskGPUShares(nodes int, env Env) []GPUShare {
	if env.First("SLURM_GPUS", "SLURM_GPUS_PER_TASK", "SLURM_NTASKS_PER_GPU") == "" && gpusIn(env.Get("SLURM_TRES_PER_TASK")) == 0 {
		return nil
	}
	text, _ := env.Without("SCONTROL_", "SLURM_CLUSTERS=").Output(AskTimeout, "scontrol", "show", "job", j.ID, "--details") // the booking's query tells of trouble
	_, record, _ := strings.Cut("\n"+text, "\nJobId="+j.ID+" ")
	record, _, _ = strings.Cut(record, "\nJobId=")
	return gpuShares(record, nodes)
}

// gpuShares reads lines such as "Nodes=n[1-2] CPU_IDs=0 Mem=200 GRES=gpu:2(IDX:0,3)".
// It returns nil unless they cover all the nodes.
func gpuShares(record string, nodes int) (shares []GPUShare) {
	lines, indices := regexp.MustCompile(`(?m)^ *Nodes=(\S+) CPU_IDs=.* GRES=(\S*)`), regexp.MustCompile(`\([^)]*\)`)
	for _, line := range lines.FindAllStringSubmatch(record, -1) {
		names, err := expandHosts(line[1])
		if err != nil {
			return nil
		}
		nodes -= len(names)
		gpus := gpusIn(indices.ReplaceAllString(line[2], ""))
		if i := slices.IndexFunc(shares, func(s GPUShare) bool { return s.GPUs == gpus }); i >= 0 {
			shares[i].Hostlist, shares[i].Nodes = shares[i].Hostlist+","+line[1], shares[i].Nodes+len(names)
		} else {
			shares = append(shares, GPUShare{line[1], len(names), gpus})
		}
	}
	if nodes != 0 {
		return nil
	}
	return shares
}
