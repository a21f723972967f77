package cluster

import (
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// A wasteful job, submitted again with every line that jobsum advised, gets less and completes.
func advised(o outcome) {
	var codes []string
	for _, advice := range rig.Decode[schema.Merged](o.T, rig.Text(o.dir, "advice.json")).Advice {
		codes = append(codes, advice.Code)
	}
	for _, code := range []string{"idle_node", "memory_overbooked", "walltime"} {
		if !slices.Contains(codes, code) {
			o.Fatalf("the advice is %v, without %s:\n%s", codes, code, rig.Text(o.dir, "advice.json"))
		}
	}

	o.job("wasteful").Whole(o.T, "completed", "n1", "n2")
	next := o.job("advised").FromLogs(o.T)
	want(o, "Slurm's verdict", o.slurmState(), "COMPLETED")
	want(o, "the second run", fmt.Sprint(next.ExitReason, " ", *next.NumNodesAllocated, *next.OOMKills, next.BookedWalltimeSec), "completed 1 0 600")
	rig.Between(o.T, "the second run's working peak", *next.MemWorkingPeakBytesMaxNode, 300<<20, *next.SUInputs.MemBytes)
	if line := fmt.Sprintf("#SBATCH --mem=%dM\n", *next.SUInputs.MemBytes>>20); *next.SUInputs.MemBytes > 768<<20 || !strings.Contains(rig.Text(o.dir, "advised.sh"), line) {
		o.Errorf("Slurm booked %s, from:\n%s", line, rig.Text(o.dir, "advised.sh"))
	}
}
