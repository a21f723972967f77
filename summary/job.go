package summary

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"runtime"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/stall"

	"github.com/jobmon/jobmon/schema"
)

// The values of merged_from.
const fromSummaries, fromLogs = "summaries", "logs"

// node is one entry of a manifest, and what is known of it.
type node struct {
	entry    schema.NodeFiles
	jobID    string
	current  bool // listed for the last attempt
	problems []error

	// These are large, and are held only until the node is merged.
	summary *schema.NodeSummary // nil if there is neither log nor summary
	track   *track              // nil unless the logs are read
	saved   *extent             // of the saved summary, while the logs are read

	// These are kept in their place.
	report *report
	log    *lastSegment
}

// FromSummaries merges the job that m describes from its node summaries, which
// are in the top directory of fsys. That takes moments at any size, but cannot
// give the keys that need the logs.
//
// A file that cannot be read does not stop the merge: each is named, with the
// cause, in problems. A file that does not exist is a missing node and no problem.
func FromSummaries(fsys fs.FS, m schema.Manifest) (merged schema.Merged, problems []error) {
	nodes, job := nodesOf(m), newMerger(m)
	var quiet stall.Job
	for n := range forEach(nodes, func(n *node) *node { n.readSummary(fsys); return n }) {
		if n.summary != nil {
			quiet.AddSaved(n.summary)
		}
		job.add(n)
	}
	merged = job.finish(nodes)
	_, merged.Stall = quiet.Stalls(&m)
	merged.MergedFrom = fromSummaries
	return merged, problemsOf(nodes)
}

// FromLogs is [FromSummaries] from the logs. It rebuilds a killed node up to
// its last sample, and finds the peaks that the nodes reached together. A
// node's summary is used only where it knows more than the log.
func FromLogs(fsys fs.FS, m schema.Manifest) (merged schema.Merged, problems []error) {
	return NewReader(fsys, Options{}).Read(m)
}

// nodesOf is in order of rank. Nodes are merged in that order, so that sums of floats come out alike.
func nodesOf(m schema.Manifest) []*node {
	var nodes []*node
	for _, log := range logfile.Logs(m) {
		nodes = append(nodes, &node{entry: log.NodeFiles, jobID: m.JobID, current: log.Current})
	}
	sorting.Stable(nodes, func(a, b *node) int {
		return cmp.Or(cmp.Compare(a.entry.NodeRank, b.entry.NodeRank), cmp.Compare(a.entry.Hostname, b.entry.Hostname))
	})
	return nodes
}

// workers is bounded, since each holds a file open and some lines in memory, and a login node can have hundreds of cores.
func workers() int { return min(runtime.GOMAXPROCS(0), 16) }

// forEach yields do of each node, in order.
func forEach[T any](nodes []*node, do func(*node) T) iter.Seq[T] {
	const ahead = 8
	return parallel.MapOn(min(len(nodes), workers()), slices.Values(nodes), ahead, do)
}

func problemsOf(nodes []*node) (all []error) {
	for _, n := range nodes {
		all = append(all, n.problems...)
	}
	return all
}

func (n *node) readSummary(fsys fs.FS) {
	var s schema.NodeSummary
	err := logfile.ReadJSON(fsys, n.entry.Summary, &s)
	if err == nil {
		if err = adopt(&s, n.jobID); err != nil {
			err = logfile.FileError(n.entry.Summary, err)
		}
	}
	if err == nil {
		n.summary = &s
	} else if !errors.Is(err, fs.ErrNotExist) {
		n.problems = append(n.problems, err)
	}
}

// adopt checks a node summary, and gives one of logger-rs's the keys that ours have.
func adopt(s *schema.NodeSummary, jobID string) error {
	if !logfile.SameJob(s.JobID, jobID) {
		return fmt.Errorf("this is job %.80q, not %q; left it out", s.JobID, jobID)
	}
	if err := logfile.Sanitize(s); err != nil {
		return err
	}
	start, startErr := time.Parse(schema.TimeLayout, s.TStart)
	_, endErr := time.Parse(schema.TimeLayout, s.TEnd)
	if startErr != nil || endErr != nil {
		return errors.New("not a node summary: t_start or t_end is missing or not a time")
	}
	if len(s.Attempts) == 0 {
		began := float64(start.Unix())
		s.CPUScope, s.MemScope = impliedScope(s.CgroupVersion), impliedScope(s.CgroupVersion)
		s.Attempts = []schema.NodeAttempt{{
			Attempt: max(s.Attempt, 1), CPUs: len(s.AllowedCPUs), Exit: s.Exit,
			Start: began, End: began + s.DurationSec, DurationSec: s.DurationSec, CPUCoreSeconds: s.CPUCoreSeconds,
		}}
	}
	return nil
}
