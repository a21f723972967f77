package live

import (
	"errors"
	"io/fs"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

// ending is the latest record of each kind near the end of a log. Its times
// are as they were logged, since they are compared with this machine's clock.
type ending struct {
	job         *Job
	first, last float64 // times
	start       *schema.Start
	sample      *schema.Sample
	ended       bool
	how         outcome.NodeEnd
	health      *schema.GPUHealthReport
	disk        *schema.Disk
	fabric      *schema.Fabric
	xids        []*schema.XID
	activity    stall.Node
}

func (j Job) readNode(fsys fs.FS, entry schema.NodeFiles) Node {
	n, end := Node{Hostname: entry.Hostname, State: Starting}, ending{job: &j}
	switch err := logfile.ReadEnd(fsys, entry.Log, j.Manifest.JobID, &end); {
	case errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, logfile.ErrCompressed): // only a log that is finished is compressed
		n.State = Finished
	case err != nil:
		n.State, n.Err = Silent, err
	case end.last > 0 && !j.isOfEarlierAttempt(end):
		j.describe(&n, end)
	}
	return n
}

// isOfEarlierAttempt is true of a requeued job's log until its node starts again.
func (j Job) isOfEarlierAttempt(end ending) bool {
	if end.start != nil {
		return max(end.start.Attempt, 1) < j.Manifest.Attempt
	}
	return j.Manifest.Attempt > 1 && end.last < j.created()
}

// Reset is for [logfile.EndFold].
func (e *ending) Reset() { *e = ending{job: e.job, activity: stall.Node{Skimmed: true}} }

// Enough is true once the records cover all that is fresh.
func (e *ending) Enough() bool {
	return e.start != nil || e.sample != nil && (e.ended || !e.job.IsFresh(e.first))
}

// Add is for [logfile.EndFold].
func (e *ending) Add(record *logfile.Record) {
	e.activity.Add(record)
	var t float64
	switch r := record.Logged.(type) {
	case *schema.Start:
		*e, t = ending{job: e.job, first: e.first, start: r, activity: e.activity}, r.T
	case *schema.Sample:
		e.sample, e.ended, t = r, false, r.T
	case *schema.End:
		e.ended, e.how.Exit, t = true, r.Exit, r.T
	case *schema.Signal:
		e.how.Signal = r.Signal
	case *schema.GPUHealthReport:
		e.health = r
	case *schema.Disk:
		e.disk = r
	case *schema.Fabric:
		e.fabric = r
	case *schema.XID:
		e.xids = append(e.xids, r)
	}
	if t > 0 {
		if e.last = t; e.first == 0 {
			e.first = t
		}
	}
}

func (j Job) describe(n *Node, end ending) {
	n.LastSeen, n.Last, n.end = end.last, end.sample, end.how
	n.quiet = end.ended || end.activity.QuietSec() > 0
	var interval float64
	if end.sample != nil {
		interval, n.identity = metric.Interval(end.sample), end.sample.Identity
	} else if end.start != nil {
		interval, n.identity = end.start.IntervalSec, end.start.Identity
	}
	switch {
	case end.ended:
		n.State = Finished
	case j.At-end.last > metric.SilentAfter(interval).Seconds():
		n.State = Silent
	default:
		n.State = Running
		j.takeFresh(n, end)
	}
}

func (j Job) takeFresh(n *Node, end ending) {
	if end.sample != nil && j.IsFresh(end.sample.T) {
		n.Sample = end.sample
	}
	if end.health != nil && j.IsFresh(end.health.T) {
		n.Health = end.health
	}
	if end.disk != nil && j.IsFresh(end.disk.T) {
		n.Disk = end.disk
	}
	if end.fabric != nil && j.IsFresh(end.fabric.T) {
		n.Fabric = end.fabric
	}
	n.XIDs = map[string]uint64{}
	for _, xid := range end.xids {
		if j.IsFresh(xid.T) {
			n.XIDs[xid.UUID] = xid.XID
		}
	}
}
