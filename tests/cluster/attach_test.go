package cluster

import (
	"fmt"
	"os"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
	"github.com/jobmon/jobmon/tests/rig"
)

// Two jobs are attached to: one of two nodes that goes on to its own end, and one of one node that is cancelled.
func attach(o outcome) {
	o.wantPrinted("until it ends", 2)
	o.wantPrinted("is already being measured", 1)
	o.wantPrinted("belongs to alice", 1)
	o.wantPrinted("both has run another step", 2)
	want(o, "Slurm's verdict", o.slurmState(), "FAILED")
	for name, wanted := range map[string]string{"both": "both failed 4 2 []", "one": "one cancelled 143 1 []"} {
		m := rig.Decode[schema.Merged](o.T, rig.Text(o.dir, name+".json"))
		if m.SchedulerEnd == nil || m.Attempts[0].SinceJobStart == nil {
			o.Fatalf("%s: no end by the scheduler, or no totals since the start: %+v", name, m)
		}
		want(o, "the job", fmt.Sprintf("%s %s %d %d %v", m.JobName, m.Outcome, *m.SchedulerEnd.ExitStatus, m.NumNodesReporting, m.NodesPartial), wanted)
		nodes, total := float64(m.NumNodesReporting), m.Attempts[0].SinceJobStart
		rig.Between(o.T, name+": CPU time before the attach", *total.CPUCoreSeconds-m.CPUCoreSeconds, 1.5*nodes, 20*nodes)
		rig.Between(o.T, name+": the peak since the start, in MiB", float64(*total.MemPeakBytes>>20), 80, 300)
		want(o, "booked CPUs on the first node", *m.PerNode[0].BookedCPUs, 1)
		// Lists read the saved summary, and never ask Slurm.
		saved, err := summary.ReadMerged(os.DirFS(o.dir+"/"+name), o.job(name).Manifest.MergedSummary)
		rig.Must(o.T, err)
		want(o, "the saved outcome", saved.Outcome, m.Outcome)
	}
	rig.Between(o.T, "CPU time measured", o.job("both").FromLogs(o.T).CPUCoreSeconds, 2, 40)
}

func shebang(o outcome) {
	want(o, "Slurm's verdict", o.slurmState(), "FAILED")
	m := o.job().Whole(o.T, "failed", "n1", "n2")
	want(o, "the name, status and last phase", fmt.Sprint(m.JobName, *m.ExitStatus, m.Phases[len(m.Phases)-1].Name), "shebang4solve")
	rig.Between(o.T, "CPU time", m.CPUCoreSeconds, 2, 20)
}
