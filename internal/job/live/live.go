// Package live tells what a job is doing now, from the ends of its logs.
// It keeps nothing between readings, and a long log costs no more than a short one.
// Only of a job that seems to have stalled does it read more: the last quarter of an hour.
package live

import (
	"cmp"
	"io/fs"
	"math"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// freshFor is the age past which a value is left out.
const freshFor = time.Minute

// State is a node's or a job's.
type State string

// The states.
const (
	Starting State = "starting"
	Running  State = "running"
	Silent   State = "silent"
	Finished State = "finished"
)

// Job is the nodes of a job's last attempt.
type Job struct {
	Manifest schema.Manifest
	Nodes    []Node
	// At is when it was read, in Unix seconds.
	At float64
	// Stalled is true of a running job that is in a stall.
	Stalled bool
}

// Node is the end of one log.
type Node struct {
	Hostname string
	State    State
	// LastSeen is the time of its latest record, in Unix seconds; 0 while it is starting.
	LastSeen float64
	// Last is the last sample of its last segment, however old.
	Last *schema.Sample
	// These are nil unless the node is running and they are fresh.
	Sample *schema.Sample
	Health *schema.GPUHealthReport
	Disk   *schema.Disk
	Fabric *schema.Fabric
	// XIDs has each GPU's latest fresh error, by UUID.
	XIDs map[string]uint64
	// Err says why the log could not be read. The node is then silent.
	Err error

	identity schema.Identity
	end      outcome.NodeEnd
	quiet    bool // the end of its log may be part of a stall
}

// Read reads the end of each log of the job in the top directory of fsys.
func Read(fsys fs.FS, m schema.Manifest, now time.Time) Job {
	const mostOpenFiles = 16
	job := Job{Manifest: m, Nodes: make([]Node, len(m.Files)), At: float64(now.UnixMilli()) / 1000}
	var readers errgroup.Group
	readers.SetLimit(min(2*runtime.GOMAXPROCS(0), mostOpenFiles))
	for i, entry := range m.Files {
		readers.Go(func() error { job.Nodes[i] = job.readNode(fsys, entry); return nil })
	}
	_ = readers.Wait() // none fails
	for _, n := range job.Nodes {
		job.identify(n.identity)
	}
	job.Stalled = job.isStalled(fsys)
	return job
}

// identify takes from a log what the manifest need not have.
func (j *Job) identify(log schema.Identity) {
	id := &j.Manifest.Identity
	id.UserID, id.JobName = cmp.Or(id.UserID, log.UserID), cmp.Or(id.JobName, log.JobName)
	id.Queue, id.Project = cmp.Or(id.Queue, log.Queue), cmp.Or(id.Project, log.Project)
}

// IsFresh reports whether a value of that time may be shown.
func (j Job) IsFresh(t float64) bool { return j.At-t <= freshFor.Seconds() }

// HasFresh reports whether a GPU in a fresh sample is fresh too. It may have been read long before.
func (j Job) HasFresh(gpu schema.GPU) bool { return gpu.T == 0 || j.IsFresh(gpu.T) }

// Count returns how many nodes are in a state.
func (j Job) Count(state State) (nodes int) {
	for _, n := range j.Nodes {
		if n.State == state {
			nodes++
		}
	}
	return nodes
}

// Reporting returns how many nodes have a fresh sample.
func (j Job) Reporting() (nodes int) {
	for _, n := range j.Nodes {
		if n.Sample != nil {
			nodes++
		}
	}
	return nodes
}

// State is that of the job's liveliest node. One that never starts does not keep it from finishing.
func (j Job) State() State {
	for _, state := range []State{Running, Silent, Finished} {
		if j.Count(state) > 0 {
			return state
		}
	}
	return Starting
}

// LastSeen returns the time of the job's latest record, or else of its manifest.
func (j Job) LastSeen() float64 {
	latest := j.created()
	for _, n := range j.Nodes {
		latest = max(latest, n.LastSeen)
	}
	return latest
}

func (j Job) created() float64 {
	created, err := time.Parse(schema.TimeLayout, j.Manifest.Created)
	if err != nil {
		return 0
	}
	return float64(created.Unix())
}

// Sum adds up a metric over the nodes, or returns nil if none has it. A gauge is of the
// fresh samples. A counter has finished nodes at their last value, and is nil while the
// value of a node that has one is stale, since a counter must not fall.
func (j Job) Sum(id metric.ID) (sum *float64) {
	m := id.Metric()
	for _, n := range j.Nodes {
		s := n.Sample
		if m.Kind == metric.Counter {
			if s = n.Last; n.Err != nil || n.State != Finished && n.Sample == nil && s != nil && !math.IsNaN(m.Of(s)) {
				return nil
			}
		}
		if s != nil {
			sum = opt.Sum(sum, metric.Optional(m.Of(s)))
		}
	}
	return sum
}

// GPUBusyPct is the mean of the GPUs' fresh util_pct, or nil.
func (j Job) GPUBusyPct() *float64 {
	var mean metric.Mean
	for _, n := range j.Nodes {
		if n.Sample == nil {
			continue
		}
		for _, gpu := range metric.GPUs(n.Sample) {
			if j.HasFresh(gpu) {
				mean.Add(metric.Value(gpu.UtilPct), 1)
			}
		}
	}
	return metric.Optional(mean.Value())
}
