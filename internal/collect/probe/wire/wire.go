// Package wire owns what a logger and a jobmon-probe say to each other: a line
// of JSON that asks for a reading, and one that answers. Baselines and all else
// that must outlast a crash stay with the logger.
package wire

import (
	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/schema"
)

// Version changes when a line changes its meaning. An upgrade can put a new
// probe under a logger that is running.
const Version = 1

// ServeFlag is the argument with which a logger starts a probe.
const ServeFlag = "--serve"

// Request asks for one reading. All that one probe is sent name the same source.
type Request struct {
	Version int    `json:"version"`
	Source  string `json:"source"`

	URL   string   `json:"url,omitempty"`
	Match []string `json:"match,omitempty"`

	// Known are GPUs that have been found to be the job's, and Masks pick more.
	// Indices are resolved only once, as they can shift when a card is lost.
	Known []string       `json:"known,omitempty"`
	Masks []gpumask.Mask `json:"masks,omitempty"`
	// Health asks for the figures that are slow to read.
	Health bool `json:"health,omitempty"`
}

// Reply is one reading, or the reason that there is none.
type Reply struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Spent means that this process will do no better if it is asked again.
	Spent bool `json:"spent,omitempty"`

	GPUs []GPU `json:"gpus,omitempty"`
	// Fenced is true if the node has GPUs that a device cgroup keeps from the probe.
	Fenced bool `json:"fenced,omitempty"`
	// Health has the driver's own counts, with no baseline taken off.
	Health []schema.GPUHealth `json:"health,omitempty"`
	XIDs   []schema.XID       `json:"xids,omitempty"`

	Series []schema.ScrapedSeries    `json:"series,omitempty"`
	Work   map[string]schema.GPUWork `json:"work,omitempty"`
}

// GPU is a reading without its time and its energy.
type GPU struct {
	schema.GPU
	// Millijoules is the card's counter, which runs from when the driver was loaded.
	Millijoules *uint64 `json:"millijoules,omitempty"`
	// Priming is true if GPM has its first sample, and so will have figures next time.
	Priming bool `json:"priming,omitempty"`
	Lost    bool `json:"lost,omitempty"`
}
