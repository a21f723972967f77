package summary

import (
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

// findings gathers what the nodes' detectors found, and what shows only when nodes are compared.
type findings struct {
	warnings   []schema.Warning
	quiet      stall.Job
	stragglers stragglerFinder
}

// add takes a node that has a log, before it is merged.
func (f *findings) add(n *node) {
	d, hostname := n.track.detector, n.hostname()
	f.warnings = append(f.warnings, d.episodes.warnings(hostname)...)
	f.quiet.Add(&n.track.quiet)
	f.stragglers.add(hostname, &d.levels)
}

func (f *findings) fill(job *schema.Merged, m *schema.Manifest, nodes []*node, peers *[unitKinds]peerLevels) {
	for _, n := range nodes {
		f.warnings = append(f.warnings, n.compareWithOthers(job)...)
	}
	stalls, final := f.quiet.Stalls(m)
	for _, s := range stalls {
		f.warnings = append(f.warnings, stallWarning(job, s))
	}
	f.warnings = append(f.warnings, f.stragglers.warnings(peers, job.DurationSec, stalls)...)
	job.Stall = final
	job.Warnings, job.WarningsOmitted = chooseWarnings(f.warnings)
}

func stallWarning(job *schema.Merged, s stall.Span) schema.Warning {
	w := schema.Warning{
		Kind: schema.WarningStall, Start: metric.Round(s.Start, 3), End: metric.Round(s.End, 3), Peak: metric.Round(s.Seconds(), 2), Unit: "sec",
		Message: "the job made no progress for " + human.Seconds(s.Seconds()) + ": " + stall.Describe(s.Spinning),
	}
	if len(job.PerNode) == 1 && len(job.Attempts) == 1 {
		w.Hostname = job.PerNode[0].Hostname
	}
	return w
}
