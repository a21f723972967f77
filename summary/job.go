package summary

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/jobfile"
	"github.com/jobmon/jobmon/schema"
)

// node is one entry of a manifest, and what is known of it.
type node struct {
	entry   schema.NodeFiles
	jobID   string
	current bool                // listed for the last attempt
	summary *schema.NodeSummary // nil if there is neither log nor summary
	saved   *extent             // of the saved summary, while the logs are read
	track   *track              // nil unless the logs are read
	skew    float64             // of its clock, in its last attempt
	trouble []error
}

// FromSummaries merges the job that m describes from its node summaries, which
// are in the top directory of fsys. That takes moments at any size, but cannot
// give the keys that need the logs.
//
// A file that cannot be read does not stop the merge: each is named, with the
// cause, in trouble. A file that does not exist is a missing node and no trouble.
func FromSummaries(fsys fs.FS, m schema.Manifest) (merged schema.Merged, trouble []error) {
	nodes := nodesOf(m)
	inParallel(nodes, func(n *node) { n.readSummary(fsys) })
	merged = merge(m, nodes)
	merged.MergedFrom = "summaries"
	return merged, troubleOf(nodes)
}

// FromLogs is [FromSummaries] from the logs. It rebuilds a killed node up to
// its last sample, and finds the peaks that the nodes reached together. A
// node's summary is used only where it knows more than the log.
func FromLogs(fsys fs.FS, m schema.Manifest) (merged schema.Merged, trouble []error) {
	return NewReader(fsys, Options{}).Read(m)
}

// fill holds the peaks within their bounds. A node's own peak can fall between
// samples, or in a window shorter than a bucket.
func (p jobPeaks) fill(m *schema.Merged) {
	if m.CPUScope != "" {
		for _, a := range m.Attempts { // an attempt may be shorter than a bucket
			p.cpuPct = max(p.cpuPct, percent(a.CPUCoreSeconds, max(a.End-a.Start, a.DurationSec)))
		}
		m.CPUPctSumPeak = new(max(min(round(p.cpuPct, 2), m.CPUPctSumPeakSumOfNodes), m.CPUPctSumPeakMaxNode))
	}
	if m.MemScope != "" {
		m.MemPeakBytes = new(max(min(p.memory, m.MemPeakBytesSumOfNodes), m.MemPeakBytesMaxNode))
	}
	if m.MemWorkingPeakBytesMaxNode != nil {
		m.MemWorkingPeakBytes = new(max(p.working, *m.MemWorkingPeakBytesMaxNode))
	}
}

func nodesOf(m schema.Manifest) []*node {
	var nodes []*node
	listed := map[string]bool{}
	for i, entry := range slices.Concat(m.Files, m.EarlierFiles) {
		if !listed[entry.Log] {
			nodes = append(nodes, &node{entry: entry, jobID: m.JobID, current: i < len(m.Files)})
		}
		listed[entry.Log] = true
	}
	return nodes
}

func troubleOf(nodes []*node) (all []error) {
	for _, n := range nodes {
		all = append(all, n.trouble...)
	}
	return all
}

func (n *node) readSummary(fsys fs.FS) {
	var s schema.NodeSummary
	err := jobfile.ReadJSON(fsys, n.entry.Summary, &s)
	if err == nil {
		err = screenSummary(&s, n.entry.Summary, n.jobID)
	}
	if err == nil {
		err = adopt(&s, n.entry.Summary)
	}
	if err == nil {
		n.summary = &s
	} else if !errors.Is(err, fs.ErrNotExist) {
		n.trouble = append(n.trouble, err)
	}
}

// adopt checks a node summary, and gives one of logger-rs's the keys that ours have.
func adopt(s *schema.NodeSummary, name string) error {
	start, startErr := time.Parse(schema.TimeLayout, s.TStart)
	_, endErr := time.Parse(schema.TimeLayout, s.TEnd)
	if startErr != nil || endErr != nil {
		return jobfile.Fault(name, errors.New("not a node summary: t_start or t_end is missing or not a time"))
	}
	if len(s.Attempts) == 0 {
		began := float64(start.Unix())
		s.CPUScope, s.MemScope = impliedScope(s.CgroupVersion), impliedScope(s.CgroupVersion)
		s.Attempts = []schema.NodeAttempt{{
			Attempt: max(s.Attempt, 1), CPUs: len(s.AllowedCPUs), Exit: s.Exit,
			Span: schema.Span{Start: began, End: began + s.DurationSec, DurationSec: s.DurationSec, CPUCoreSeconds: s.CPUCoreSeconds},
		}}
	}
	return nil
}
