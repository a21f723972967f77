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
	// memory used, whatever the length of the logs: a day and a half of 1 s buckets in 5 MiB.
	roundBuckets = 1 << 17
	// longestWindow bounds the work that one sample can cause.
	longestWindow = 1 << 16
	mostReaders   = 16
	// mostCoresForALog decode as fast as one can fold.
	mostCoresForALog = 4
)

// jobPeaks are the highest sums over nodes at one time.
type jobPeaks struct {
	cpuPct float64
	level
}

// level is memory at one moment.
type level struct{ memory, working uint64 }

// window is a sample's stretch of time, in Unix milliseconds, and its figures.
type window struct {
	from, to int64
	cpuPct   float64
	level
}

// track is a log that is being aligned.
type track struct {
	replay
	pending  window // read, and not yet wholly in a bucket
	poured   poured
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
		level: level{memory: valueOr(s.CgroupMemBytes, s.RSSBytesSum), working: valueOr(s.MemWorkingBytes, 0)},
	}
}

func (t *track) finished() bool { return t.done && t.pending.from == t.pending.to }

// aligner finds the peaks of the sum of logs. It keeps its last round, which
// logs that are still growing add to.
type aligner struct {
	buckets int64
	grid    *grid
	peaks   jobPeaks // of the rounds that are over
}

// align folds every log to its end.
func (a *aligner) align(fsys fs.FS, tracks []*track) jobPeaks {
	inParallel(tracks, func(t *track) {
		t.advance(fsys, func(s *schema.Sample) bool {
			t.take(s)
			t.interval, t.ticked = cmp.Or(s.IntervalSec, s.DtSec), s.IntervalSec > 0
			return false
		})
	})
	tracks = slices.DeleteFunc(slices.Clone(tracks), (*track).finished)
	for ; len(tracks) > 0; tracks = slices.DeleteFunc(tracks, (*track).finished) {
		earliest := slices.MinFunc(tracks, func(a, b *track) int { return cmp.Compare(a.pending.from, b.pending.from) }).pending.from
		if a.grid == nil {
			a.grid = newGrid(tracks, a.buckets)
			a.grid.moveTo(earliest)
		} else if earliest >= a.grid.end() {
			a.grid.raise(&a.peaks)
			a.grid.moveTo(earliest)
		}
		inParallel(tracks, func(t *track) {
			t.cores = min(runtime.GOMAXPROCS(0)/len(tracks), mostCoresForALog)
			if a.grid.pour(t) && !t.done {
				t.advance(fsys, func(s *schema.Sample) bool {
					t.take(s)
					return a.grid.pour(t)
				})
			}
		})
	}
	peaks := a.peaks
	if a.grid != nil {
		a.grid.raise(&peaks)
	}
	return peaks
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
