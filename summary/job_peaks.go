package summary

import (
	"io/fs"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// roundBuckets is how much of the job is aligned at once. It sets the
// memory used, whatever the length of the logs: a day and a half of 1 s buckets in 5 MiB.
const roundBuckets = 1 << 17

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

// opening is what a log's first sample says of its ticks.
type opening struct {
	from, to int64
	interval float64
	ticked   bool // its samples fall on wall-clock multiples of the interval
}

// openingOf reads up to a log's first sample. It returns nil if there is none.
func (n *node) openingOf(fsys fs.FS) (first *opening) {
	c := logfile.Cursor{Name: n.entry.Log, JobID: n.jobID}
	c.Read(fsys, func(r *logfile.Record) bool {
		if s, ok := r.Value.(*schema.Sample); ok {
			first = &opening{r.Window.From, r.Window.To, metric.Interval(s), s.IntervalSec > 0}
		}
		return first == nil
	})
	return first
}

// track folds one log, and adds it to the sums over nodes.
type track struct {
	Fold
	entry schema.NodeFiles
	done  bool // read to its end, in this reading of the job

	sums   *sums
	cpuPct float64 // of the latest window
	level          // likewise
	later  laterLevel
}

// Add is for [logfile.Aligned].
func (t *track) Add(r *logfile.Record) {
	if t.add(r); t.options.Observe != nil {
		t.options.Observe(t.entry, r.Value)
	}
	if s, ok := r.Value.(*schema.Sample); ok {
		t.cpuPct, t.level = s.CPUPctSum, level{opt.Or(s.CgroupMemBytes, s.RSSBytesSum), opt.Value(s.MemWorkingBytes)}
	}
}

// AddSlice is for [logfile.Aligned].
func (t *track) AddSlice(s logfile.Slice, _ float64) {
	if s.From < s.To {
		t.sums.add(t, s)
	}
}

// peakFinder finds the peaks of the sum of logs. It keeps its last round, which
// logs that are still growing add to.
type peakFinder struct {
	buckets int64
	sums    *sums    // nil until some log has a sample
	peaks   jobPeaks // of the rounds that are over
}

// prepare makes the round one that some of these nodes have more for.
func (p *peakFinder) prepare(fsys fs.FS, nodes []*node) {
	if p.sums == nil {
		found := slices.Collect(forEach(nodes, func(n *node) *opening { return n.openingOf(fsys) }))
		if found = slices.DeleteFunc(found, func(o *opening) bool { return o == nil }); len(found) > 0 {
			p.sums = newSums(found, p.buckets)
		}
		return
	}
	earliest := int64(math.MaxInt64)
	for _, n := range nodes {
		if n.track == nil {
			return // what it has gained may be of this round
		}
		from, _ := n.track.log.Pending()
		earliest = min(earliest, from)
	}
	if p.sums.Index(earliest) >= p.sums.End {
		p.sums.raise(&p.peaks)
		p.sums.moveTo(earliest)
	}
}

// fill folds a log to its end, or to the end of the round. Several may be filled at once.
func (p *peakFinder) fill(fsys fs.FS, t *track) {
	round := logfile.Round{Width: 1, First: math.MaxInt64 / 2, End: math.MaxInt64 / 2} // takes no window
	if t.sums = p.sums; p.sums != nil {
		round = p.sums.Round
	}
	t.log.ReuseSamples = t.options.Observe == nil
	t.done = t.log.Fill(fsys, round, t)
}

func (p *peakFinder) result() jobPeaks {
	peaks := p.peaks
	if p.sums != nil {
		p.sums.raise(&peaks)
	}
	return peaks
}
