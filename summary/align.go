package summary

import (
	"cmp"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jobmon/jobmon/schema"
)

const (
	// roundBuckets is how much of the job is aligned at once. It sets the
	// memory used, whatever the length of the logs: three days of 1 s buckets in 6 MiB.
	roundBuckets = 1 << 18
	// longestWindow bounds the work that one sample can cause.
	longestWindow = 1 << 16
	mostReaders   = 16
)

// jobPeaks are the highest sums over nodes at one time.
type jobPeaks struct {
	cpuPct          float64
	memory, working uint64
}

// window is a sample's stretch of time, in Unix milliseconds, and its figures.
type window struct {
	from, to        int64
	cpuPct          float64
	memory, working uint64
}

// track is a log that is being aligned.
type track struct {
	replay
	pending  window // read, and not yet wholly in a bucket
	interval float64
	ticked   bool // its samples fall on wall-clock multiples of the interval
}

// take makes a sample the pending window. A clock that was stepped back does
// not count twice: no window begins before the one before it ended.
func (t *track) take(s *schema.Sample) {
	to := int64(math.Round(s.T * 1000))
	from := to - int64(math.Round(min(s.DtSec, longestWindow)*1000))
	if s.DtSec == 0 {
		from = max(t.pending.to, to-60_000)
	}
	from = max(from, t.pending.to)
	t.pending = window{
		from: from, to: max(from, to), cpuPct: s.CPUPctSum,
		memory: valueOr(s.CgroupMemBytes, s.RSSBytesSum), working: valueOr(s.MemWorkingBytes, 0),
	}
}

func (t *track) finished() bool { return t.done && t.pending.from == t.pending.to }

// align folds every log, and finds the peaks of their sum.
func align(fsys fs.FS, tracks []*track, buckets int64) jobPeaks {
	inParallel(tracks, func(t *track) {
		t.advance(fsys, func(s *schema.Sample) bool {
			t.take(s)
			t.interval, t.ticked = cmp.Or(s.IntervalSec, s.DtSec), s.IntervalSec > 0
			return false
		})
	})
	tracks = slices.DeleteFunc(slices.Clone(tracks), (*track).finished)
	g := newGrid(tracks, buckets)
	var peaks jobPeaks
	for ; len(tracks) > 0; tracks = slices.DeleteFunc(tracks, (*track).finished) {
		g.moveTo(slices.MinFunc(tracks, func(a, b *track) int { return cmp.Compare(a.pending.from, b.pending.from) }).pending.from)
		inParallel(tracks, func(t *track) {
			if g.pour(&t.pending) && !t.done {
				t.advance(fsys, func(s *schema.Sample) bool {
					t.take(s)
					return g.pour(&t.pending)
				})
			}
		})
		g.drain(&peaks)
	}
	return peaks
}

// grid is the buckets of one round. Its sums are integers, so that the order
// in which nodes are added changes nothing.
type grid struct {
	start, width, phase int64 // milliseconds
	buckets             []bucket
	used                atomic.Int64
}

type bucket struct{ cpuNsec, memory, working atomic.Uint64 }

// newGrid makes buckets as long as the shortest interval, and a second at most.
func newGrid(tracks []*track, buckets int64) *grid {
	g := &grid{width: 1000, buckets: make([]bucket, buckets)}
	for _, t := range tracks {
		if t.interval > 0 && t.interval < 1 {
			g.width = min(g.width, max(int64(math.Round(t.interval*10)), 1)*100)
		}
	}
	if len(tracks) > 0 && !tracks[0].ticked {
		g.phase = tracks[0].pending.to % g.width
	}
	return g
}

func (g *grid) moveTo(time int64) { g.start = time - ((time-g.phase)%g.width+g.width)%g.width }

// pour moves as much of w as falls in this round into the buckets, and reports
// whether that was all. CPU time is shared out by overlap. Memory is a level,
// so a bucket takes that of the window that holds its middle.
func (g *grid) pour(w *window) bool {
	end := g.start + g.width*int64(len(g.buckets))
	for w.from < min(w.to, end) {
		index := (w.from - g.start) / g.width
		edge := g.start + index*g.width
		until := min(w.to, edge+g.width)
		b := &g.buckets[index]
		b.cpuNsec.Add(uint64(math.Round(w.cpuPct * float64(until-w.from) * 1e4)))
		if middle := edge + g.width/2; w.from <= middle && middle < until {
			b.memory.Add(w.memory)
			b.working.Add(w.working)
		}
		for used := g.used.Load(); used <= index && !g.used.CompareAndSwap(used, index+1); {
			used = g.used.Load()
		}
		w.from = until
	}
	return w.from == w.to
}

func (g *grid) drain(peaks *jobPeaks) {
	for i := range g.used.Swap(0) {
		b := &g.buckets[i]
		peaks.cpuPct = max(peaks.cpuPct, float64(b.cpuNsec.Swap(0))/1e4/float64(g.width))
		peaks.memory, peaks.working = max(peaks.memory, b.memory.Swap(0)), max(peaks.working, b.working.Swap(0))
	}
}

// inParallel calls do for each item, on a few goroutines.
func inParallel[T any](items []T, do func(T)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(len(items), runtime.GOMAXPROCS(0), mostReaders) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(items)); i = next.Add(1) - 1 {
				do(items[i])
			}
		})
	}
	workers.Wait()
}
