package terminal

import (
	"slices"
	"time"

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

type status struct {
	state   State
	silent  []string // partial nodes that have stopped logging
	silence float64  // seconds since the job's last record
}

// State returns where the job stands at the time now.
func (v *View) State(m schema.Merged, now time.Time) State { return v.status(m, now).state }

func (v *View) status(m schema.Merged, now time.Time) (s status) {
	if m.NumNodesReporting == 0 {
		created, _ := time.Parse(schema.TimeLayout, v.manifest.Created) // if it is unknown, it is long ago
		if now.Sub(created) > longestStart {
			s.state = Unreported
		}
		return s
	}
	// A node's clock may be ahead of ours.
	seconds := max(float64(now.UnixMilli())/1000, v.Newest())
	live := map[string]bool{}
	for _, n := range v.picture.Nodes() {
		live[n.Hostname] = live[n.Hostname] || !n.Ended && !n.Silent(seconds)
	}
	s.silent = slices.DeleteFunc(slices.Clone(m.NodesPartial), func(host string) bool { return live[host] })
	switch {
	case len(m.NodesPartial) == 0:
		s.state = Ended
	case len(s.silent) < len(m.NodesPartial):
		s.state = Running
	default:
		s.state = Silent
	}
	if v.Newest() > 0 {
		s.silence = seconds - v.Newest()
	}
	return s
}

// live is true where the figures are the latest, and not means and peaks.
func (s status) live() bool { return s.state == Running || s.state == Starting }
