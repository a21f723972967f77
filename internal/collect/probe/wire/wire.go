// Package wire defines the messages between a logger and jobmon-probe: one line of JSON requests a
// reading, and one line answers. The logger keeps baselines and all other state that must survive a
// crash of the probe.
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

// Request asks for one reading. All requests to one probe name the same source.
type Request struct {
	Version int    `json:"version"`
	Source  string `json:"source"`

	URL   string   `json:"url,omitempty"`
	Match []string `json:"match,omitempty"`

	// Known lists the GPUs that are known to be the job's, and Masks select more. Indices are resolved
	// only once, because they can shift when a card is lost.
	Known []string       `json:"known,omitempty"`
	Masks []gpumask.Mask `json:"masks,omitempty"`
	// Site is true if the probe is outside the job's device cgroup. It then finds the cards under Sysroot.
	Site    bool   `json:"site,omitempty"`
	Sysroot string `json:"sysroot,omitempty"`
	// Health asks for the error counts, which are slow to read.
	Health bool `json:"health,omitempty"`
	// Raw asks for the driver's values beside ours.
	Raw bool `json:"raw,omitempty"`
}

// Reply is one reading, or the reason that there is none.
type Reply struct {
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
	// Final means that asking this process again will not help.
	Final bool `json:"spent,omitempty"`
	// ProbeUnusable means that the cause is jobmon-probe itself: it is missing, from another release, or built without cgo.
	ProbeUnusable bool `json:"probe_unusable,omitempty"`

	GPUs []GPU `json:"gpus,omitempty"`
	// Fenced is true if the node has GPUs that a device cgroup keeps from the probe.
	Fenced bool `json:"fenced,omitempty"`
	// ROCm is true if the GPUs are AMD's.
	ROCm bool `json:"rocm,omitempty"`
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
	// Priming is true if GPM has taken its first sample, and so will have values in the next reading.
	Priming bool `json:"priming,omitempty"`
	Lost    bool `json:"lost,omitempty"`
	// Bus is the card's PCI address, where it is known.
	Bus string     `json:"bus,omitempty"`
	Raw []RawValue `json:"raw,omitempty"`
}

// RawValue is a value as the driver gave it.
type RawValue struct {
	// Key names our values that come from it, with commas, or is EnergyCounter.
	Key string `json:"key"`
	// From is the file or the call.
	From  string `json:"from"`
	Value string `json:"value"`
}

// EnergyCounter names a card's counter of energy, in a raw value and among the gaps.
const EnergyCounter = "the energy counter"
