package summary

import (
	"cmp"
	"io/fs"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// roundBuckets is how much of the job is aligned at once. It sets the
	// memory used, whatever the length of the logs: a day and a half of 1 s buckets in 5 MiB.
	roundBuckets = 1 << 17
	// longestWindow bounds the work that one sample can cause.
	longestWindow = 1 << 16
)

// jobPeaks are the highest sums over nodes at one time.
type jobPeaks struct {
	cpuPct float64
	level
}

// fill holds the peaks within their bounds. A node's own peak can fall between
// samples, or in a window shorter than a bucket.
func (p jobPeaks) fill(m *schema.Merged) {
	if m.CPUScope != "" {
		for _, a := range m.Attempts { // an attempt may be shorter than a bucket
			p.cpuPct = max(p.cpuPct, percent(a.CPUCoreSeconds, max(a.End-a.Start, a.DurationSec)))
		}
		m.CPUPctSumPeak = new(max(min(metric.Round(p.cpuPct, 2), m.CPUPctSumPeakSumOfNodes), m.CPUPctSumPeakMaxNode))
	}
	if m.MemScope != "" {
		m.MemPeakBytes = new(max(min(p.memory, m.MemPeakBytesSumOfNodes), m.MemPeakBytesMaxNode))
	}
	if m.MemWorkingPeakBytesMaxNode != nil {
		m.MemWorkingPeakBytes = new(max(p.working, *m.MemWorkingPeakBytesMaxNode))
	}
}

// level is memory at one moment.
type level struct{ memory, working uint64 }

// window is a sample's stretch of time, in Unix milliseconds, and its figures.
type window struct {
	from, to int64
	cpuPct   float64
	level
}

// opening is what a log's first sample says of its ticks.
type opening struct {
	from, to int64
	interval float64
	ticked   bool // its samples fall on wall-clock multiples of the interval
}

// track is a log that is being aligned.
type track struct {
	replay
	opening *opening
	pending window // read, and not yet wholly in a bucket
	poured  poured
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
		level: level{memory: opt.Or(s.CgroupMemBytes, s.RSSBytesSum), working: opt.Value(s.MemWorkingBytes)},
	}
	if t.opening == nil {
		t.opening = &opening{t.pending.from, t.pending.to, metric.Interval(s), s.IntervalSec > 0}
	}
}

func (t *track) finished() bool { return t.done && t.pending.from == t.pending.to }

// scout reads up to a log's first sample, and keeps nothing else. It returns nil if there is none.
func (n *node) scout(fsys fs.FS) *opening {
	if n.track != nil && n.track.opening != nil {
		return n.track.opening
	}
	t := track{replay: replay{entry: n.entry}}
	t.screen.JobID = n.jobID
	t.advance(fsys, func(s *schema.Sample) bool {
		t.take(s)
		return false
	})
	return t.opening
}

// aligner finds the peaks of the sum of logs. It keeps its last round, which
// logs that are still growing add to.
type aligner struct {
	buckets int64
	grid    *grid    // nil until some log has a sample
	peaks   jobPeaks // of the rounds that are over
}

// prepare makes the round one that some of these nodes have more for.
func (a *aligner) prepare(fsys fs.FS, nodes []*node) {
	if a.grid == nil {
		found := slices.Collect(forEach(nodes, func(n *node) *opening { return n.scout(fsys) }))
		if found = slices.DeleteFunc(found, func(o *opening) bool { return o == nil }); len(found) > 0 {
			a.grid = newGrid(found, a.buckets)
		}
		return
	}
	if slices.ContainsFunc(nodes, func(n *node) bool { return n.track == nil }) {
		return // what it has gained may be of this round
	}
	earliest := slices.MinFunc(nodes, func(a, b *node) int { return cmp.Compare(a.track.pending.from, b.track.pending.from) }).track.pending.from
	if earliest >= a.grid.end() {
		a.grid.raise(&a.peaks)
		a.grid.moveTo(earliest)
	}
}

// fill folds a log to its end, or to the end of the round. Several may be filled at once.
func (a *aligner) fill(fsys fs.FS, t *track) {
	pour := func() bool { return t.pending.from == t.pending.to || a.grid != nil && a.grid.pour(t) }
	if pour() && !t.done {
		t.advance(fsys, func(s *schema.Sample) bool {
			t.take(s)
			return pour()
		})
	}
}

func (a *aligner) result() jobPeaks {
	peaks := a.peaks
	if a.grid != nil {
		a.grid.raise(&peaks)
	}
	return peaks
}
