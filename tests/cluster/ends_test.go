package cluster

import (
	"fmt"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// Slurm sends TERM here too, and the job must not be taken for a cancelled one.
func noStop(o outcome) {
	want(o, "Slurm's verdict", o.slurmState(), "COMPLETED")
	o.job().Whole(o.T, "unknown", "n1", "n2")
}

func cancelled(o outcome) {
	want(o, "Slurm's verdict", o.slurmState(), "CANCELLED")
	o.job().Whole(o.T, "terminated: SIGTERM", "n1", "n2")
}

func cancelledWithGrace(o outcome) {
	cancelled(o)
	first := o.job().Nodes[0]
	var before float64
	for _, sample := range first.Samples {
		if len(first.Signals) == 1 && sample.T <= first.Signals[0].T {
			before = *sample.CPUUsageSec
		}
	}
	want(o, "signals logged", len(first.Signals), 1)
	rig.Between(o.T, "CPU time after TERM", first.Saved.CPUCoreSeconds-before, 1.5, 20)
}

// Slurm kills these loggers unwarned, but for the one under exec.
func oneNodeEnds(verdict, wanted string) func(outcome) {
	return func(o outcome) {
		want(o, "Slurm's verdict", o.slurmState(), verdict)
		for _, way := range []string{"run", "exec", "start"} {
			m := rig.Decode[schema.Merged](o.T, rig.Text(o.dir, way+".json"))
			want(o, way+": outcome and coverage", fmt.Sprint(m.Outcome, m.NumNodesReporting, m.NodesMissing), wanted+"1 []")
			rig.Between(o.T, way+": CPU time", o.job(way).FromLogs(o.T).CPUCoreSeconds, 0.5, 20)
		}
	}
}

func cancelledWithTraps(o outcome) { o.job().Whole(o.T, "terminated: SIGTERM", "n1") }

func timeLimit(o outcome) {
	want(o, "Slurm's verdict", o.slurmState(), "TIMEOUT")
	o.job().Whole(o.T, "terminated: SIGTERM (time limit reached)", "n1", "n2")
}

func oom(o outcome) {
	m := o.job().Whole(o.T, "failed", "n1", "n2")
	// The step is on n2 alone, and by default its Prolog is told only the step's nodes.
	want(o, "the job's nodes, as n2 has them", *o.job().Nodes[1].Starts[0].NumNodes, 2)
	if m.OOMKills == nil || m.PerNode[0].OOMKills == nil || m.PerNode[1].OOMKills == nil {
		o.Fatal("OOM kills are not measured")
	}
	want(o, "OOM kills in all, on n1 and on n2", fmt.Sprint(*m.OOMKills, *m.PerNode[0].OOMKills, *m.PerNode[1].OOMKills), "1 0 1")
}
