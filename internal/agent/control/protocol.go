// Package control carries requests from jobmon's commands to a running logger on
// the same node. It uses abstract Unix sockets, which leave no file and vanish
// with their process.
package control

import (
	"time"

	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// Op is what a Request asks for.
type Op string

// The requests. A site's logger and a user's commands may be of different
// releases, so these values and the JSON keys below never change.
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
	End    Op = "end"   // end now, whatever holds remain
)

// Request is a message to a logger.
type Request struct {
	Op      Op            `json:"op"`
	Root    *sampler.Root `json:"root,omitempty"`
	Exit    *schema.Exit  `json:"exit,omitempty"`
	Attempt int           `json:"attempt,omitempty"`
	// Probe goes with Attach, Start and Follow, and says what the caller wants probed.
	Probe *wire.ProbeOptions `json:"wishes,omitempty"`
	// RelayFile goes with Attach. It is a relay's file beside the manifest, which the logger that merges removes.
	RelayFile string `json:"orders,omitempty"`
	// Host is an epilogue's node. Nodes that are containers can share their sockets.
	Host string `json:"host,omitempty"`
	// Doubtful is true if a cancelled job would have the same Exit, as with a
	// success in Slurm's Epilog. A logger may decline such an End, and the
	// epilogue then asks the scheduler.
	Doubtful bool `json:"doubtful,omitempty"`
	// WalltimeUsedSec goes with an epilogue's End. It is the job's time by the scheduler's clock, or 0.
	WalltimeUsedSec uint64 `json:"walltime_used_sec,omitempty"`
	// Caller goes with Start. It is the process that will probably call stop, if that is a batch job's script.
	Caller int `json:"caller,omitempty"`
	// JobID picks a logger for Stop and Mark, outside a scheduler.
	JobID string `json:"job_id,omitempty"`
	// PeakRSS is that of the largest process that a wrapped command ran.
	PeakRSS uint64 `json:"peak_rss,omitempty"`

	// A mark has a name and a time. One that a rank made also has its launch and rank.
	Name   string  `json:"name,omitempty"`
	T      float64 `json:"t,omitempty"`
	Launch string  `json:"launch,omitempty"`
	Rank   string  `json:"rank,omitempty"`
}

// Reply is a message from a logger.
type Reply struct {
	// Declined means that the request is for another logger.
	Declined bool `json:"declined,omitempty"`
	// Holding is true in the first of Attach's two replies, which may come late or not at all.
	Holding bool `json:"holding,omitempty"`
	// Ended means that the logger has ended, and Final that the job is ending too.
	Ended bool `json:"ended,omitempty"`
	Final bool `json:"final,omitempty"`
	// Problems are for the user, and each is given to one client only.
	Problems []string `json:"problems,omitempty"`
	// Result summarises the job in a few lines, and Manifest is the path of its manifest.
	Result   []string `json:"result,omitempty"`
	Manifest string   `json:"manifest,omitempty"`
	// Age is how long the logger had run when it gave its Result.
	Age time.Duration `json:"age,omitempty"`
}
