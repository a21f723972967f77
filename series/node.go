package series

import (
	"fmt"
	"io/fs"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Times in this package are Unix milliseconds.
const (
	never = math.MaxInt64
	// startTimeout is how long a bucket waits for a node that is in no segment.
	// A log's first lines wait up to 5 s for the scheduler, and 2 s to be written.
	startTimeout = 10_000
)

// node is one log, and how far it has been read.
type node struct {
	logfile.Log
	number int // its place among all the nodes that were ever listed
	grid   *grid

	track   logfile.Track
	reading reading
	part    part
	atEnd   bool     // of its log, in this poll
	polled  bool     // at its end in an earlier poll
	told    []string // problems that have been reported

	now      int64    // the time of this poll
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

func (n *node) hasPending() bool {
	_, pending := n.track.Pending()
	return pending
}

// read adds the log to a round, until the log or the round ends.
func (n *node) read(fsys fs.FS, round logfile.Round, now int64) {
	if n.atEnd {
		return
	}
	if n.now = now; n.polled { // it can wait for the next line to confirm a time that is yet to come
		n.track.Now = float64(now) / 1000
	}
	n.track.SkipTo(round.Start(round.First))
	n.atEnd = n.track.Fill(fsys, round, n)
	n.showUntil(round.Start(round.First))
}

// Add is for [logfile.Aligned].
func (n *node) Add(r *logfile.Record) {
	if n.heard = min(n.track.Reached()+logfile.Millis(n.track.ClockAheadSec()), n.now); n.polled {
		n.heard = n.now // whatever the node's clock says
	}
	if r.Segment == nil {
		return
	}
	if n.interval = r.Segment.IntervalSec; r.Begins {
		// A start at a bucket's end is in the next one.
		n.change(change{at: logfile.Millis(r.Segment.Start.T) + 1, attempt: r.Segment.Attempt()})
	}
	if r.Window != nil {
		n.reading.take(r, &n.grid.columns)
	}
	if end, ok := r.Value.(*schema.End); ok {
		n.linger = metric.SequelWithin(end.Exit).Milliseconds()
		// It is shown with the last window, which may end a moment earlier.
		n.change(change{at: n.track.Reached(), attempt: r.Segment.Attempt(), ended: true})
	}
}

// AddSlice is for [logfile.Aligned].
func (n *node) AddSlice(s logfile.Slice, share float64) {
	if s.Index != n.part.index {
		n.grid.take(n)
		n.part.index = s.Index
	}
	n.part.add(&n.reading, float64(s.To-s.From), share)
}

// newProblems returns those that have not been reported yet.
func (n *node) newProblems() (problems []error) {
	all := append(n.track.FirstProblems(), n.track.ClockStep())
	if skipped, _ := n.track.FirstSkipped(); skipped != nil {
		all = append(all, fmt.Errorf("%w; skipped it, and any more like it", skipped))
	}
	for _, err := range all {
		if err != nil && !slices.Contains(n.told, err.Error()) {
			n.told, problems = append(n.told, err.Error()), append(problems, err)
		}
	}
	return problems
}

func (n *node) change(c change) { n.latest, n.changes = c, append(n.changes, c) }

// showUntil applies the changes up to a time.
func (n *node) showUntil(time int64) {
	for len(n.changes) > 0 && n.changes[0].at <= time {
		n.shown, n.changes = n.changes[0], n.changes[1:]
	}
}

// isAlive reports whether the node is in a segment, and not silent.
func (n *node) isAlive(now int64) bool {
	return n.hasPending() || n.latest.isOpen() && now-n.heard <= metric.SilentAfter(n.interval).Milliseconds()
}

// settled returns the time before which the node has nothing more to add.
func (n *node) settled(now int64, attempt int) int64 {
	switch from, pending := n.track.Pending(); {
	case pending:
		return from
	case !n.Current:
		return never
	case !n.latest.isOpen() || n.latest.attempt < attempt:
		return now - startTimeout
	case n.isAlive(now):
		return n.track.Reached()
	}
	return never
}

// count adds the node's state at the bucket's end to the bucket.
func (n *node) count(b *Bucket, reported, lastAttempt bool, now int64) {
	n.showUntil(logfile.Millis(b.T))
	if reported {
		b.NodesReporting++
	}
	switch {
	case !reported && n.shown.attempt != b.Attempt:
		if n.Current && lastAttempt { // no file names the nodes that an earlier attempt expected
			b.HostsStarting = append(b.HostsStarting, n.Hostname)
		}
	case n.shown.ended:
		b.HostsFinished = append(b.HostsFinished, n.Hostname)
	case reported, b.Partial && n.isAlive(now) && n.track.Reached() < logfile.Millis(b.T): // it is only slow
		b.NodesRunning++
	default:
		b.HostsSilent = append(b.HostsSilent, n.Hostname)
	}
}
