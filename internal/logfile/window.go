package logfile

import (
	"math"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// ShortestRateSec is the shortest window whose rates may set a peak. The kernel
// charges CPU time in steps of up to 10 ms, which would double a shorter one's.
const ShortestRateSec = 0.05

// A Window is a stretch of one node's time, and what was measured in it.
type Window struct {
	// From and To are in Unix milliseconds. One log's windows never overlap, but may be empty.
	From, To int64
	// Sample is nil for the window of a job_end.
	Sample *schema.Sample
	// DtSec is the sample's own length.
	DtSec float64
	// Seconds is what it adds to its segment's length. After lost lines that is more than DtSec.
	Seconds float64
	// GapSec is the time since the sample before. Only logger-rs's lost lines make it more than Seconds.
	GapSec float64

	increase [metric.Counters]float64
	state    [metric.Counters]counterState
}

type counterState uint8

const (
	unmeasured  counterState = iota
	increased                // over a time that is unknown: the counter is new, or fell
	overGap                  // since the sample before
	overOwnTime              // in the sample's own window
)

// Increase returns what the window adds to a counter's total, lost lines
// included, or NaN if it was not measured.
func (w *Window) Increase(id metric.ID) float64 {
	if w.state[id] == unmeasured {
		return math.NaN()
	}
	return w.increase[id]
}

// Value returns a gauge's value or a counter's increase per second, or NaN if that was not measured.
func (w *Window) Value(id metric.ID) float64 {
	switch {
	case w.Sample == nil:
	case id >= metric.Counters:
		return id.Metric().Of(w.Sample)
	case w.state[id] == overGap && w.GapSec > 0:
		return w.increase[id] / w.GapSec
	case w.state[id] == overOwnTime && w.DtSec > 0:
		return w.increase[id] / w.DtSec
	}
	return math.NaN()
}

// counters follows a segment's counters from sample to sample.
type counters struct {
	last  [metric.Counters]float64
	state [metric.Counters]readingState
	// carried is what the counters had reached before they were reset.
	carried map[metric.ID]float64
}

type readingState uint8

const (
	neverRead readingState = iota
	readEarlier
	readLast // in the latest sample
	summed   // last is the sum of the windows' own amounts
)

// read gives a window its increases. A counter of jobmon's that falls was reset,
// and counts on from its new value. One of logger-rs's falls whenever a process
// ends, so only what is above its highest value so far is an increase.
func (c *counters) read(w *Window, first bool) {
	inherited := metric.Inherited(w.Sample)
	for id := range metric.Counters {
		m := id.Metric()
		value, followsOn := m.Of(w.Sample), c.state[id] == readLast || first && !inherited
		w.increase[id], w.state[id] = 0, increased
		switch {
		case math.IsNaN(value) && inherited && m.InWindow != nil:
			w.increase[id], w.state[id] = m.InWindow(w.Sample, w.DtSec), overOwnTime
			c.last[id], c.state[id] = c.last[id]+w.increase[id], summed
		case math.IsNaN(value):
			w.state[id], c.state[id] = unmeasured, min(c.state[id], readEarlier)
		case value >= c.last[id]:
			if w.increase[id] = value - c.last[id]; followsOn {
				w.state[id] = overGap
			}
			c.last[id], c.state[id] = value, readLast
		case !inherited:
			if c.carried == nil {
				c.carried = map[metric.ID]float64{}
			}
			c.carried[id] += c.last[id] - value
			c.last[id], c.state[id] = value, readLast
		}
	}
}

// has reports whether the samples had a running total of the counter.
func (c *counters) has(id metric.ID) bool { return c.state[id] != neverRead && c.state[id] != summed }

func (c *counters) total(id metric.ID) float64 {
	if c.state[id] == neverRead {
		return math.NaN()
	}
	return c.carried[id] + c.last[id]
}

// raise brings a counter's total up to a later one, and returns the difference.
func (c *counters) raise(id metric.ID, total float64) float64 {
	missing := metric.Round(total-c.carried[id]-c.last[id], 6)
	if missing > 0 {
		c.last[id], c.state[id] = total-c.carried[id], readEarlier
	}
	return missing
}
