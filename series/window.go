package series

import (
	"math"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Times in this package are Unix milliseconds.
const (
	// longestWindow bounds the work that one sample can cause.
	longestWindow = 1000 << 16
	// slack is how far the wall clock, which gives t, may stray from the
	// monotonic one, which gives dt_sec, for two windows to abut.
	slack = 20
)

func millis(seconds float64) int64 { return int64(math.Round(seconds * 1000)) }

// window is a sample's stretch of time and its figures.
type window struct {
	from, to int64
	attempt  int
	values   [nodeColumns]float64
	gpus     []gpuReading
}

type gpuReading struct {
	gpuKey
	values [gpuColumns]float64
}

type gpuKey struct {
	uuid  string
	index int
}

// meter turns one log's samples into windows.
type meter struct {
	reached int64 // the end of the latest window, or the segment's start
	known   bool  // whether the fields below are those of the sample before
	elapsed float64
	before  [nodeColumns]float64
}

func (m *meter) begin(start int64) { m.reached, m.known = max(m.reached, start), false }

// window returns a sample's window. None begins before the one before it
// ended, so neither a repeated line nor a clock that was set back counts twice.
func (m *meter) window(s *schema.Sample) window {
	w := window{to: millis(s.T)}
	w.from = w.to - min(millis(s.DtSec), longestWindow)
	if s.DtSec == 0 && m.reached > 0 { // old logs leave it out
		w.from = w.to - metric.SilentAfter(0).Milliseconds()
	}
	if w.from < m.reached+slack {
		w.from = min(m.reached, w.to)
	}
	if w.to < m.reached {
		return w
	}
	gpus := metric.GPUs(s)
	for i := range gpus {
		w.gpus = append(w.gpus, gpuReading{gpuKey{gpus[i].UUID, gpus[i].Index}, readGPU(&gpus[i])})
	}
	w.values = readNode(s, gpus)
	m.makeRates(s, &w)
	m.reached = w.to
	return w
}

// makeRates replaces the counters by their rates. One that fell has none.
func (m *meter) makeRates(s *schema.Sample, w *window) {
	counters, elapsed := w.values, s.T
	if !metric.Inherited(s) {
		elapsed = *s.ElapsedSec
		if millis(elapsed-s.DtSec) == 0 { // a segment's counters begin at zero
			m.known, m.elapsed, m.before = true, 0, [nodeColumns]float64{}
		}
	}
	for i := firstRate; i < nodeColumns; i++ {
		w.values[i] = math.NaN()
		if rise := counters[i] - m.before[i]; m.known && rise >= 0 && millis(elapsed-m.elapsed) > 0 {
			w.values[i] = rise / (elapsed - m.elapsed)
		}
	}
	if seconds := float64(w.to-w.from) / 1000; metric.Inherited(s) && seconds > 0 {
		w.values[netRecv], w.values[netSent] = float64(s.NetRecvBytes)/seconds, float64(s.NetSentBytes)/seconds
	}
	m.known, m.elapsed, m.before = true, elapsed, counters
}
