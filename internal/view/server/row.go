package server

import (
	"strings"

	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/schema"
)

// row is a job in /api/jobs: a row of "jobsum ls", and the keys that only this route has. They are a contract.
type row struct {
	history.Row
	Dir string `json:"dir"`
	// Part follows the id in a route, for one of several jobs in the same files.
	Part string `json:"part,omitempty"`
	// State hides the one of ls, which has other values.
	State         live.State `json:"state"`
	NodesExpected int        `json:"nodes_expected"`
	// NodesReporting are those with a fresh sample; of a job that has ended, those that logged at all.
	NodesReporting int     `json:"nodes_reporting"`
	LastSeen       float64 `json:"last_seen,omitempty"`
	// Error says why no more is known.
	Error string `json:"error,omitempty"`
}

func rowOf(job *history.Row) row {
	source := job.Source
	if source == nil { // an array, whose tasks may be in several directories
		if source = (&history.Source{State: live.Finished}); job.Outcome == schema.OutcomeRunning {
			source.State = live.Running
		}
	}
	r := row{Row: *job, Dir: source.Dir, State: source.State, NodesExpected: job.Nodes, NodesReporting: job.Nodes - job.NodesMissing}
	r.Packed = false // a packed job is served as it was before
	if at := strings.Index(source.ID, "@"); at >= 0 {
		r.Part = source.ID[at:]
	}
	if now := source.Live; now != nil {
		r.NodesExpected, r.NodesReporting, r.LastSeen = now.Manifest.NodesExpected, now.Reporting(), now.LastSeen()
	} else if !job.End().IsZero() {
		r.LastSeen = float64(job.End().Unix())
	}
	if source.Err != nil {
		r.Error = source.Err.Error()
	} else if r.State == schema.Unknown {
		r.Error = "it has no log"
	}
	return r
}
