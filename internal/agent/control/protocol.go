// Package control owns the node-local channel between jobmon's commands and a
// running logger: its addresses, its messages, and who may use it. The channel
// is an abstract Unix socket, so it leaves no file and goes with its process.
package control

import (
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// Op is what a Request asks for.
type Op string

// The requests. A site's logger and a user's commands may be of different
// releases, so these keep their meaning.
const (
	Attach Op = "attach" // keep measuring while this connection lasts
	Leave  Op = "leave"  // end the hold of Attach
	Start  Op = "start"  // keep measuring until Stop, or until Root ends
	Stop   Op = "stop"
	Follow Op = "follow" // measure Root's processes too; no reply
	Mark   Op = "mark"
	Claim  Op = "claim" // declined unless the caller is of this logger's job
	Save   Op = "save"  // write everything now; no reply
	Term   Op = "term"  // the scheduler is ending the job
	End    Op = "end"   // end now, whoever holds on
)

// Request is a message to a logger.
type Request struct {
	Op      Op            `json:"op"`
	Root    *sampler.Root `json:"root,omitempty"`
	Exit    *schema.Exit  `json:"exit,omitempty"`
	Attempt int           `json:"attempt,omitempty"`
	// Wishes go with Attach, Start and Follow.
	Probe *wire.Wishes `json:"wishes,omitempty"`
	// Orders goes with Attach. It names a relay's file beside the manifest, for the logger that merges to remove.
	RelayFile string `json:"orders,omitempty"`
	// Host is an epilogue's node. Nodes that are containers can share their sockets.
	Host string `json:"host,omitempty"`
	// Doubtful marks the success that Slurm's Epilog reports, since it reports
	// the same of a job that was cancelled. A logger may decline such an End,
	// to have the scheduler asked.
	Doubtful bool `json:"doubtful,omitempty"`
	// JobID picks a logger for Stop and Mark, outside a scheduler.
	JobID string `json:"job_id,omitempty"`
	// PeakRSS is that of the largest process that a wrapped command ran.
	PeakRSS uint64 `json:"peak_rss,omitempty"`

	// Of a mark: its name and time, and the launch and rank that made it, if any.
	Name   string  `json:"name,omitempty"`
	T      float64 `json:"t,omitempty"`
	Launch string  `json:"launch,omitempty"`
	Rank   string  `json:"rank,omitempty"`
}

// Reply is a message from a logger.
type Reply struct {
	// Declined means that the request is for another logger.
	Declined bool `json:"declined,omitempty"`
	// Holding marks the first of Attach's two replies, which may come late or not at all.
	Holding bool `json:"holding,omitempty"`
	// Ended means that the logger has ended, and Final that the job is ending too.
	Ended bool `json:"ended,omitempty"`
	Final bool `json:"final,omitempty"`
	// Problems are for the user, and each is given to one client only.
	Problems []string `json:"problems,omitempty"`
	// Result is the job in a few lines, and Manifest where to find the rest.
	Result   []string `json:"result,omitempty"`
	Manifest string   `json:"manifest,omitempty"`
}
