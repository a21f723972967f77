package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const mostAppNotes = 32

// report is what is kept of a node's summary once it has been added up.
type report struct {
	line           schema.MergedNode // but for what differs between attempts
	nodesAllocated int
	bookedMemBytes uint64
	memIsPerNode   bool
	skew           float64 // of its clock, in its last attempt
}

func (n *node) hostname() string { return cmp.Or(n.summary.Hostname, n.entry.Hostname) }

func reportOf(n *node) *report {
	s := n.summary
	r := &report{nodesAllocated: opt.Value(s.NumNodesAllocated), bookedMemBytes: s.BookedMemBytes, memIsPerNode: s.BookedMemIsPerNode}
	r.line = schema.MergedNode{
		Hostname: n.hostname(), NodeRank: new(opt.Or(s.NodeRank, n.entry.NodeRank)),
		DurationSec: s.DurationSec, Samples: s.Samples, Scopes: s.Scopes,
		CPUCoreSeconds: s.CPUCoreSeconds, CPUPctSumPeak: s.CPUPctSumPeak, CPUEfficiencyPctAvg: s.CPUEfficiencyPctAvg,
		MemPeakBytes: memoryPeak(s), MemWorkingPeakBytes: opt.Copy(s.MemWorkingPeakBytes), OOMKills: opt.Copy(s.OOMKills),
		Tasks: s.TasksPerNode, NodeFigures: s.NodeFigures, ExitStatus: s.ExitStatus, Partial: s.Partial,
		IOReadOpsTotal: s.IOReadOpsTotal, IOWriteOpsTotal: s.IOWriteOpsTotal,
		NodeEnergyJoules: opt.Copy(s.NodeEnergyJoules), NodeAccelEnergyJoules: opt.Copy(s.NodeAccelEnergyJoules), CPUEnergyJoules: opt.Copy(s.CPUEnergyJoules),
	}
	if s.Profile != nil {
		r.line.Profile = new(s.Profile.ProfileShares)
	}
	if s.BookedMemIsPerNode && s.BookedMemBytes > 0 {
		r.line.MemLimitBytes = new(s.BookedMemBytes)
	}
	return r
}

func (job *merger) addDetail(d *schema.Detail, hostname string) {
	for _, gpu := range d.GPUs {
		gpu.Hostname = hostname // a log may not name its host
		job.GPUs = append(job.GPUs, gpu)
	}
	for _, metric := range d.App {
		metric.Hostname = hostname
		job.App = append(job.App, metric)
	}
	job.programs.add(d.Programs)
	job.profile.join(d)
	job.phases.add(d.Phases)
	job.stages.add(d.Stages)
	job.steps.addNode(d)
	for _, note := range d.AppNotes {
		if len(job.AppNotes) < mostAppNotes && !slices.Contains(job.AppNotes, note) {
			job.AppNotes = append(job.AppNotes, note)
		}
	}
}

// coverage counts nodes in each state of each source.
type coverage []schema.SourceCoverage

func (all *coverage) add(sources []schema.Source) {
	for _, source := range sources {
		i := slices.IndexFunc(*all, func(c schema.SourceCoverage) bool {
			return c.Name == source.Name && c.Status == source.Status && c.Scope == source.Scope
		})
		if i >= 0 {
			(*all)[i].Nodes++
		} else if len(*all) < mostListed {
			*all = append(*all, schema.SourceCoverage{Source: source, Nodes: 1})
		}
	}
}
