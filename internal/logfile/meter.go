package logfile

import (
	"cmp"
	"math"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A Record is a line of a log that counts. It is valid until the next one is read.
type Record struct {
	// Value points to a record of package schema, with any step of the node's clock taken out of its time.
	Value any
	// Logged is the same record with its time as it was logged.
	Logged any
	// Segment is the one that it belongs to, as it stands after this record; nil before the first.
	Segment *Segment
	// Begins is true for a segment's job_start, or for its first sample if that line is lost.
	Begins bool
	// ClockStepSec is the size of a step of the clock that this record shows.
	ClockStepSec float64
	// Window is set for a sample. It is also set for a job_end that has CPU
	// time which no sample has, since the last ones are lost.
	Window *Window
}

// A Segment is a log from one job_start to the next.
type Segment struct {
	// Start is kept up to date with what samples say later: a prologue's
	// logger learns the cpuset and the limit only when the cgroup appears.
	Start schema.Start
	// End is nil while the segment is open.
	End     *schema.End
	Samples uint64
	// Seconds is its length, by the monotonic clock.
	Seconds float64
	// Last is the time of its latest sample, start or end.
	Last float64
	// IntervalSec is the time between samples, as last logged.
	IntervalSec float64

	counters counters
}

// Attempt returns the run of the job, from 1.
func (s *Segment) Attempt() int { return max(s.Start.Attempt, 1) }

// Total returns how far a counter has risen in the segment, or NaN if it was never measured.
func (s *Segment) Total(id metric.ID) float64 { return s.counters.total(id) }

// takes reports whether a sample belongs here, and not to a segment whose job_start is lost.
func (s *Segment) takes(sample *schema.Sample) bool {
	return s != nil && s.End == nil && (sample.ElapsedSec == nil || *sample.ElapsedSec >= s.Seconds)
}

// A Meter turns one log's records into segments and windows. Its zero value is ready to use.
type Meter struct {
	segment *Segment
	clock   clock
	reached int64 // the end of the latest window, or the segment's start

	record Record `snapshot:"-"`
	window Window `snapshot:"-"`
}

// Reached returns the time, in Unix milliseconds, before which no later window can begin.
func (m *Meter) Reached() int64 { return m.reached }

// ClockAheadSec returns what has been taken out of the log's latest times.
func (m *Meter) ClockAheadSec() float64 { return m.clock.ahead }

// Add takes a pointer to the log's next record, which it does not change.
func (m *Meter) Add(logged any) *Record {
	r := &m.record
	*r = Record{Logged: logged, Value: logged}
	switch logged := logged.(type) {
	case *schema.Start:
		m.addStart(logged)
	case *schema.Sample:
		m.addSample(logged)
	default:
		if m.segment == nil {
			break
		}
		r.Value = m.clock.correctEvent(logged, m.segment.Last)
		if end, ok := r.Value.(*schema.End); ok {
			m.addEnd(end)
		}
	}
	r.Segment = m.segment
	return r
}

// Release lets go of the last record, which matters with thousands of logs.
func (m *Meter) Release() { m.record, m.window.Sample = Record{}, nil }

func (m *Meter) addStart(start *schema.Start) {
	switch s := m.segment; {
	case s == nil || start.Attempt != s.Start.Attempt:
		m.clock = clock{} // the scheduler gives each attempt's start by the clock as it is then
	case start.T-m.clock.ahead < s.Last:
		m.record.ClockStepSec = m.clock.notice(start.T, s.Last)
	}
	start = corrected(&m.clock, start)
	m.record.Value = start
	m.begin(*start)
}

func (m *Meter) begin(start schema.Start) {
	m.segment = &Segment{Start: start, Last: start.T, IntervalSec: start.IntervalSec}
	m.record.Begins, m.reached = true, max(m.reached, Millis(start.T))
}

// lostStart stands in for a job_start line that is missing or damaged.
func (m *Meter) lostStart(s *schema.Sample) schema.Start {
	start := schema.Start{Identity: s.Identity, Hostname: s.Hostname, Booked: s.Booked, Topology: s.Topology}
	if m.segment != nil {
		start = m.segment.Start
	}
	start.T = s.T - m.clock.ahead - opt.Or(s.ElapsedSec, s.DtSec)
	return start
}

func (m *Meter) addSample(sample *schema.Sample) {
	if !m.segment.takes(sample) {
		m.begin(m.lostStart(sample))
	}
	s := m.segment
	if !metric.Inherited(sample) {
		m.record.ClockStepSec = m.clock.notice(sample.T, s.Start.T+*sample.ElapsedSec)
	} else if sample.T-m.clock.ahead < s.Last { // with no monotonic clock, a step forward looks like lost lines
		m.record.ClockStepSec = m.clock.notice(sample.T, s.Last+sample.DtSec)
	}
	sample = corrected(&m.clock, sample)
	m.record.Value, m.record.Window = sample, &m.window

	w := &m.window
	w.Sample, w.DtSec = sample, cmp.Or(sample.DtSec, max(sample.T-s.Last, 0)) // old logs leave it out
	seconds := opt.Or(sample.ElapsedSec, s.Seconds+w.DtSec)
	w.Seconds = seconds - s.Seconds
	if w.GapSec = w.Seconds; metric.Inherited(sample) && sample.T-s.Last > 1.5*w.DtSec {
		w.GapSec = sample.T - s.Last
	}
	m.placeWindow(sample)
	s.counters.read(w, s.Samples == 0)

	s.Samples++
	s.Seconds, s.Last, s.IntervalSec = seconds, sample.T, cmp.Or(sample.IntervalSec, s.IntervalSec, w.DtSec)
	if len(sample.AllowedCPUs) > 0 {
		s.Start.AllowedCPUs = sample.AllowedCPUs
	}
	if sample.MemLimitBytes != nil {
		s.Start.BookedMem, s.Start.BookedMemBytes = sample.BookedMem, *sample.MemLimitBytes
		s.Start.MemOrigin = schema.MemOrigin{BookedMemSource: "cgroup-limit", BookedMemIsPerNode: true}
	}
}

// placeWindow puts a sample's window in time. No window begins before the one before it ended.
func (m *Meter) placeWindow(s *schema.Sample) {
	const (
		longestSec      = 1 << 16 // bounds the work that one sample can cause
		longestGuessSec = 60
		// slack is how far t, from the wall clock, may stray from dt_sec for two windows to abut.
		slack = 20
	)
	w := &m.window
	w.To = max(Millis(s.T), m.reached)
	if w.From = w.To - Millis(min(cmp.Or(s.DtSec, longestGuessSec), longestSec)); w.From < m.reached+slack {
		w.From = m.reached
	}
	m.reached = w.To
}

// addEnd takes the totals from job_end, in case the last samples are lost.
func (m *Meter) addEnd(end *schema.End) {
	s := m.segment
	s.End, s.Seconds, s.Last = end, max(s.Seconds, end.DurationSec), cmp.Or(end.T, s.Last)
	if s.Samples > 0 && !s.counters.has(metric.CPUTime) {
		return // logger-rs adds up its CPU time in another way than its samples do
	}
	if missing := s.counters.raise(metric.CPUTime, end.CPUCoreSeconds); missing > 0 {
		m.window = Window{From: m.reached, To: m.reached}
		m.window.increase[metric.CPUTime], m.window.state[metric.CPUTime] = missing, increased
		m.record.Window = &m.window
	}
}

// Millis turns Unix seconds into milliseconds.
func Millis(seconds float64) int64 { return int64(math.Round(seconds * 1000)) }
