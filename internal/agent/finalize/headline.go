package finalize

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// Headline tells a job in three lines.
func (j Job) Headline(m schema.Merged) []string {
	return []string{firstLine(m), cpu(m) + "; " + memory(m) + scope(m) + gpus(&m), SeeMore(j.ManifestPath())}
}

// SeeMore points to the command that shows the rest.
func SeeMore(manifestPath string) string { return "more with: jobsum " + human.ShellWord(manifestPath) }

func firstLine(m schema.Merged) string {
	nodes := human.Count(m.NumNodesReporting, "node")
	if all := opt.Value(m.NumNodesAllocated); all > m.NumNodesReporting {
		nodes = fmt.Sprintf("%d of %d nodes", m.NumNodesReporting, all)
	}
	if len(m.NodesPartial) > 0 {
		nodes += "; unfinished: " + human.List(m.NodesPartial)
	}
	if len(m.NodesMissing) > 0 {
		nodes += "; no summary from " + human.List(m.NodesMissing)
	}
	return fmt.Sprintf("job %s %s, %s on %s", m.JobID, outcome.Describe(&m), human.Seconds(m.DurationSec), nodes)
}

func cpu(m schema.Merged) string {
	if m.CPUScope == "" {
		return "CPU not measured"
	}
	text := "CPU " + human.CoreTime(m.CPUCoreSeconds) + metric.ShareOfCPUs(m)
	if work := cpukind.DescribeWork(&m); work != "" {
		return text + ", or " + work
	}
	if m.Notes.Waiting != "" {
		return text + ", which may include waiting in MPI"
	}
	return text
}

func memory(m schema.Merged) string {
	peak := opt.Value(m.MemWorkingPeakBytesMaxNode)
	text := "memory peak " + human.Bytes(peak)
	switch {
	case m.MemScope == "":
		return "memory not measured"
	case peak == 0: // the command ended before the first tick
		text = "memory peak " + human.Bytes(m.MemPeakBytesMaxNode)
	case m.NumNodesReporting > 1:
		text += " on the fullest node"
	}
	if m.OOMKills != nil && *m.OOMKills > 0 {
		text += ", " + human.Count(*m.OOMKills, "OOM kill")
	}
	return text
}

func scope(m schema.Merged) string {
	if m.CPUScope == schema.ScopeProcessTree {
		return " (process tree: no job cgroup)"
	}
	return ""
}

func gpus(m *schema.Merged) (text string) {
	if busy := metric.GPUBusyPct(m); busy != nil {
		text = fmt.Sprintf("; %s %s busy", human.Count(len(m.GPUs), "GPU"), human.Percent(*busy))
	}
	if slices.ContainsFunc(m.GPUs, hadErrors) {
		text += "; a GPU reported errors"
	}
	return text
}

func hadErrors(gpu schema.GPUSummary) bool {
	health := opt.Value(gpu.Health)
	return len(gpu.XIDs) > 0 || health.Lost || opt.Value(health.ECCUncorrected) > 0
}
