package cluster

import (
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

func (o outcome) wantItsOwnStatus() {
	want(o, "the command's status", rig.Text(o.dir, "status.txt"), "7\n")
}

func (o outcome) logWait() {
	at := func(name string) float64 { return rig.Decode[float64](o.T, rig.Text(o.dir, name)) }
	o.Logf("jobmon returned %.1f s after the command", at("returned.txt")-at("ended.txt"))
}

func diskFull(o outcome) {
	o.wantItsOwnStatus()
	o.wantPrinted("no space left on device", 1)
	job := o.job("out")
	m := job.Whole(o.T, "failed")
	want(o, "samples in the log", uint64(len(job.Nodes[0].Samples)), m.SamplesTotal)
	want(o, "lines skipped", job.FromLogs(o.T).LinesSkipped, 0)
}

// The script went on while every write was still blocked.
func frozen(o outcome) {
	o.wantItsOwnStatus()
	o.logWait()
	if said := o.output(); !strings.Contains(said, "gave up waiting") && !strings.Contains(said, "had not ended") {
		o.Error("the user was not told")
	}
	m := o.job("out").FromLogs(o.T)
	want(o, "nodes reporting", m.NumNodesReporting, 2)
}

func nodeDies(o outcome) {
	o.wantItsOwnStatus()
	o.logWait()
	want(o, "Slurm's verdict", o.slurmState(), "COMPLETED")
	m := o.job().Merged
	if m == nil {
		o.Fatal("there is no merged summary")
	}
	want(o, "nodes without an end", fmt.Sprint(append(m.NodesMissing, m.NodesPartial...)), "[n2]")
	want(o, "nodes that the log rebuilds", fmt.Sprint(o.job().FromLogs(o.T).NodesPartial), "[n2]")
	if !strings.Contains(o.output(), "n2") {
		o.Error("the user was not told")
	}
}

func suspended(o outcome) {
	o.wantItsOwnStatus()
	job := o.job()
	job.Whole(o.T, "failed", "n1", "n2")
	m := job.FromLogs(o.T)
	rig.Between(o.T, "CPU time", m.CPUCoreSeconds, 2, 20)
	rig.Between(o.T, "the highest rate on a node with two CPUs", m.CPUPctSumPeakMaxNode, 0, 240)
}

func clockSteps(o outcome) {
	o.wantItsOwnStatus()
	job := o.job()
	job.Whole(o.T, "failed")
	for _, sample := range job.Nodes[0].Samples {
		rig.Between(o.T, "a window", sample.DtSec, 0, 50)
	}
	m := job.FromLogs(o.T)
	rig.Between(o.T, "the walltime, less the time measured", m.SUInputs.WalltimeUsedSec-m.DurationSec, 0, 1)
	want(o, "warnings of the clock", strings.Count(fmt.Sprint(m.Warnings), "{"+schema.WarningClock), 1)
}
