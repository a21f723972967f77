package series

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

const (
	firstRoundBuckets = 16
	mostOpenFiles     = 16

	// A round holds about roundBytes: so much for each bucket, and for each GPU in it.
	roundBytes = 16 << 20
	slotBytes  = 500
	gpuBytes   = 160
)

// reader reads all logs for a round of buckets, hands those out, and goes on to
// the next. Its memory depends on the nodes and GPUs, and not on the logs' length.
type reader struct {
	fsys     fs.FS
	options  Options
	manifest schema.Manifest
	nodes    []*node
	byLog    map[string]*node
	grid     grid
	decoders logfile.Decoders

	next, end int64 // the buckets that are still wanted, by index
	length    int64 // of the last round, in buckets

	followedSince int64 // 0 unless the job is followed
}

func newReader(fsys fs.FS, m schema.Manifest, options Options) *reader {
	r := &reader{fsys: fsys, options: options, byLog: map[string]*node{}}
	width := options.width()
	r.grid.Width, r.grid.columns, r.grid.slots, r.end = width, columnsOf(), map[int64]*slot{}, never/width
	if !options.After.IsZero() {
		r.next = max(options.After.UnixMilli()/width, 0)
	}
	if !options.Before.IsZero() {
		r.end = options.Before.UnixMilli() / width
	}
	r.adopt(m)
	return r
}

// adopt takes a manifest, and keeps what is known of the nodes of earlier ones.
func (r *reader) adopt(m schema.Manifest) {
	r.manifest = m
	for _, n := range r.nodes {
		n.Current = false
	}
	for _, log := range logfile.Logs(m) {
		n := r.byLog[log.Log]
		if n == nil {
			n = &node{number: len(r.nodes), grid: &r.grid}
			n.track.Name, n.track.JobID, n.track.Decoders, n.track.ReuseSamples = log.Log, m.JobID, &r.decoders, true
			r.nodes, r.byLog[log.Log] = append(r.nodes, n), n
		}
		n.Log = log
	}
}

// poll reads the logs to their ends, and yields the buckets that are settled;
// with all, the others too. It reports whether more may come and be wanted.
func (r *reader) poll(ctx context.Context, all bool, yield func(Bucket) bool) bool {
	now := time.Now().UnixMilli()
	for _, n := range r.nodes {
		n.polled, n.atEnd = n.polled || n.atEnd, false
	}
	r.fill(ctx, r.next, now) // so that each node's next window is known
	for first := r.firstHeld(); first != never; first = r.firstHeld() {
		end := min(first+r.nextLength(), r.end)
		r.fill(ctx, end, now)
		settled := r.settled(now)
		until := min(end, settled)
		if all {
			until = end
		}
		if ctx.Err() != nil || !r.emit(until, settled, now, yield) || until >= r.end {
			return false
		}
		if until < end {
			return true
		}
	}
	if r.isOver(now) {
		r.tellEnds()
		return false
	}
	return min(r.settled(now), (now-startTimeout)/r.grid.Width) < r.end
}

// firstHeld returns the first bucket that anything has been read for, or never.
func (r *reader) firstHeld() int64 {
	first := int64(never)
	for index := range r.grid.slots {
		first = min(first, index)
	}
	for _, n := range r.nodes {
		if n.part.attempt > 0 {
			first = min(first, n.part.index)
		} else if from, pending := n.track.Pending(); pending {
			first = min(first, r.grid.Index(from))
		}
	}
	return first
}

// fill reads each log as far as a bucket.
func (r *reader) fill(ctx context.Context, end, now int64) {
	round := logfile.Round{Grid: r.grid.Grid, First: r.next, End: end}
	var workers errgroup.Group
	workers.SetLimit(min(runtime.GOMAXPROCS(0), mostOpenFiles))
	for _, n := range r.nodes {
		if ctx.Err() == nil {
			workers.Go(func() error { n.read(r.fsys, round, now); return nil })
		}
	}
	_ = workers.Wait() // none fails
	for _, n := range r.nodes {
		r.tell(n.newProblems()...)
	}
}

// nextLength is twice the last round's, unless that would hold too much. The
// first round is short, so that the first bucket comes at once.
func (r *reader) nextLength() int64 {
	bucketBytes := slotBytes + len(r.nodes)/8
	for _, n := range r.nodes {
		bucketBytes += gpuBytes * len(n.reading.gpus)
	}
	r.length = max(min(max(2*r.length, firstRoundBuckets), int64(roundBytes/bucketBytes)), 1)
	return r.length
}

// settled returns the first bucket that a node may still add to.
func (r *reader) settled(now int64) int64 {
	if r.isOver(now) {
		return never
	}
	earliest := int64(never)
	for _, n := range r.nodes {
		earliest = min(earliest, n.settled(now, r.manifest.Attempt))
	}
	return earliest / r.grid.Width
}

// emit yields the buckets before until, and reports whether more are wanted.
func (r *reader) emit(until, settled, now int64, yield func(Bucket) bool) bool {
	for _, n := range r.nodes {
		if n.part.index < until {
			r.grid.take(n)
		}
	}
	for _, index := range slices.Sorted(maps.Keys(r.grid.slots)) {
		if index >= until {
			break
		}
		if r.next = index + 1; !yield(r.bucket(index, index >= settled, now)) {
			return false
		}
	}
	return true
}

// bucket takes a bucket out of the grid.
func (r *reader) bucket(index int64, partial bool, now int64) Bucket {
	s := r.grid.slots[index]
	delete(r.grid.slots, index)
	b := Bucket{
		T: float64((index+1)*r.grid.Width) / 1000, DtSec: float64(r.grid.Width) / 1000,
		Attempt: s.attempt, Partial: partial, NodesExpected: r.manifest.NodesExpected,
	}
	for _, n := range r.nodes {
		n.count(&b, s.reporting.has(n.number), s.attempt >= r.manifest.Attempt, now)
	}
	b.NodesSilent, b.NodesFinished = len(b.HostsSilent), len(b.HostsFinished)
	b.NodesStarting = max(b.NodesExpected-b.NodesRunning-b.NodesSilent-b.NodesFinished, len(b.HostsStarting))
	s.fill(&b, &r.grid.columns)
	return b
}

// tellEnds names the logs that stop short, once the job is over.
func (r *reader) tellEnds() {
	for _, n := range r.nodes {
		if _, cutShort := n.track.FirstSkipped(); cutShort != nil {
			r.tell(fmt.Errorf("%w; skipped it", cutShort))
		} else if r.followedSince > 0 && n.Current && n.latest.isOpen() {
			r.tell(fmt.Errorf("%s: the log stops with no job_end", n.track.Name))
		}
	}
}

func (r *reader) tell(problems ...error) {
	for _, err := range problems {
		if r.options.Trouble != nil {
			r.options.Trouble(err)
		}
	}
}
