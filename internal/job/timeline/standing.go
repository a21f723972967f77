package timeline

import (
	"io/fs"
	"slices"
	"time"

	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// A State is where a job stands.
type State int

// The states.
const (
	Starting   State = iota // no node has reported yet
	Running                 // some node is still logging
	Ended                   // every node that reported has closed its log
	Silent                  // some have not, and none is still logging
	Unreported              // no node has reported, long after the manifest was written
)

// longestStart is far beyond what a launcher waits for its loggers.
const longestStart = 5 * time.Minute

// Dated gives a manifest that does not say when it was written the time of its
// file, so that a job which is starting is not taken for one that never did.
func Dated(fsys fs.FS, m schema.Manifest) schema.Manifest {
	if m.Created != "" {
		return m
	}
	if info, err := fs.Stat(fsys, manifest.Name(m.JobID)); err == nil {
		m.Created = info.ModTime().Format(schema.TimeLayout)
	}
	return m
}

// Standing is a job's state at one time.
type Standing struct {
	State State
	// Silent are the partial nodes that have stopped logging.
	Silent []string
	// SilenceSec is the time since the job's last record; 0 if it has none.
	SilenceSec float64
}

// Standing returns where the job stands at the time now.
func (t *Timeline) Standing(m schema.Merged, now time.Time) (s Standing) {
	if m.NumNodesReporting == 0 {
		created, _ := time.Parse(schema.TimeLayout, t.manifest.Created) // if it is unknown, it is long ago
		if now.Sub(created) > longestStart {
			s.State = Unreported
		}
		return s
	}
	// A node's clock may be ahead of ours.
	_, newest := t.Span()
	seconds := max(float64(now.UnixMilli())/1000, newest)
	live := map[string]bool{}
	for _, n := range t.Nodes() {
		live[n.Hostname] = live[n.Hostname] || !n.Ended && !n.Silent(seconds) && m.SchedulerEnd == nil
	}
	s.Silent = slices.DeleteFunc(slices.Clone(m.NodesPartial), func(host string) bool { return live[host] })
	switch {
	case len(m.NodesPartial) == 0:
		s.State = Ended
	case len(s.Silent) < len(m.NodesPartial):
		s.State = Running
	default:
		s.State = Silent
	}
	if newest > 0 {
		s.SilenceSec = seconds - newest
	}
	return s
}

// Live is true while more is to come.
func (s Standing) Live() bool { return s.State == Running || s.State == Starting }

// Reporting counts the nodes that are heard from: while a job runs, a silent one is not.
func (s Standing) Reporting(m schema.Merged) int {
	if s.State == Running {
		return m.NumNodesReporting - len(s.Silent)
	}
	return m.NumNodesReporting
}
