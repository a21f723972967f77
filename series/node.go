package series

import (
	"math"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	never = math.MaxInt64
	// startPatience is how long a bucket waits for a node that is in no segment.
	// A log's first lines wait up to 5 s for the scheduler, and 2 s to be written.
	startPatience = 10_000
)

// node is one log, and how far it has been read.
type node struct {
	entry   schema.NodeFiles
	number  int  // its place among all the nodes that were ever listed
	current bool // listed for the last attempt

	log     logFile
	meter   meter
	pending window // read, and not yet wholly in a bucket
	part    part

	interval float64  // seconds between samples
	heard    int64    // when it last gave a sign of life, by our clock
	linger   int64    // how long after its end another segment is waited for
	latest   change   // the last that was read
	changes  []change // those that no bucket has reached yet
	shown    change   // the one in force at the end of the last bucket
}

// change is the start or the end of a segment.
type change struct {
	at      int64
	attempt int // 0 before the first
	ended   bool
}

func (c change) isOpen() bool { return c.attempt > 0 && !c.ended }

func (n *node) hasPending() bool { return n.pending.from < n.pending.to }

// take adds a record of the log.
func (n *node) take(record any) {
	switch r := record.(type) {
	case *schema.Start:
		n.interval = r.IntervalSec
		n.begin(millis(r.T), max(r.Attempt, 1))
	case *schema.Sample:
		if !n.latest.isOpen() && millis(r.T) > n.meter.reached { // its job_start is lost
			n.begin(millis(r.T-r.DtSec), max(n.latest.attempt, 1))
		}
		n.interval, n.pending = metric.Interval(r), n.meter.window(r)
		n.pending.attempt = n.latest.attempt
	case *schema.End:
		n.linger = metric.SequelWithin(r.Exit).Milliseconds()
		// It is shown with the last window, which may end a moment earlier.
		n.change(change{at: n.meter.reached, attempt: max(n.latest.attempt, 1), ended: true})
	}
}

func (n *node) begin(at int64, attempt int) {
	n.meter.begin(at)
	n.change(change{at: at + 1, attempt: attempt}) // a start at a bucket's end is in the next one
}

func (n *node) change(c change) { n.latest, n.changes = c, append(n.changes, c) }

// showUntil applies the changes up to a time.
func (n *node) showUntil(time int64) {
	for len(n.changes) > 0 && n.changes[0].at <= time {
		n.shown, n.changes = n.changes[0], n.changes[1:]
	}
}

// pour shares the pending window out among the buckets of a round, and reports
// whether that was all of it. What lies before the round is too late, or unwanted.
func (n *node) pour(g *grid, r round) bool {
	w := &n.pending
	w.from = min(max(w.from, r.first*g.width), w.to)
	for n.hasPending() && w.from/g.width < r.end {
		index := w.from / g.width
		if index != n.part.index {
			g.take(n)
			n.part.index = index
		}
		until := min(w.to, (index+1)*g.width)
		n.part.add(w, float64(until-w.from))
		w.from = until
	}
	n.showUntil(r.first * g.width)
	return !n.hasPending()
}

// isAlive reports whether the node is in a segment, and not silent.
func (n *node) isAlive(now int64) bool {
	return n.hasPending() || n.latest.isOpen() && now-n.heard <= metric.SilentAfter(n.interval).Milliseconds()
}

// settled returns the time before which the node has nothing more to add.
func (n *node) settled(now int64, attempt int) int64 {
	switch {
	case n.hasPending():
		return n.pending.from
	case !n.current:
		return never
	case !n.latest.isOpen() || n.latest.attempt < attempt:
		return now - startPatience
	case n.isAlive(now):
		return n.meter.reached
	}
	return never
}

// count adds the node's state at the bucket's end to the bucket.
func (n *node) count(b *Bucket, reported, lastAttempt bool, now int64) {
	n.showUntil(millis(b.T))
	if reported {
		b.NodesReporting++
	}
	switch {
	case !reported && n.shown.attempt != b.Attempt:
		if n.current && lastAttempt { // no file names the nodes that an earlier attempt expected
			b.HostsStarting = append(b.HostsStarting, n.entry.Hostname)
		}
	case n.shown.ended:
		b.HostsFinished = append(b.HostsFinished, n.entry.Hostname)
	case reported, b.Partial && n.isAlive(now) && n.meter.reached < millis(b.T): // it is only slow
		b.NodesRunning++
	default:
		b.HostsSilent = append(b.HostsSilent, n.entry.Hostname)
	}
}
