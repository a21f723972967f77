package logfile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// leapSec is a rise in time, from one record to the next, that the one after must bear out.
	leapSec = 120
	// endlessSec is a rise that nothing need disprove: no job waits so long.
	endlessSec = 366 * 24 * 3600
	// earliestClock is in 2001. An earlier time disproves nothing.
	earliestClock = 1e9
)

// A Screen keeps from a log's reader what is well formed and yet wrong: another job's
// records, and a time that is far ahead of those around it.
type Screen struct {
	// JobID is the job whose log it is; any job if empty.
	JobID string
	// TrustElapsed passes a sample that has elapsed_sec, for a reader that goes by that and not by t.
	TrustElapsed bool

	foreign bool // the last record that named a job named another

	last float64 // the time of the last record that was let through
	held Entry   // until the next record shows whether its time is right

	firstForeign, firstLeap error
}

// SameJob goes by file names, as everything that finds a job does.
func SameJob(a, b string) bool {
	return a == b || a == "" || b == "" || SafeName(a) == SafeName(b)
}

// IsForeign reports whether a record is another job's.
func (s *Screen) IsForeign(e *Entry, file string) bool {
	var id string
	switch r := e.Record.(type) {
	case *schema.Sample:
		id = r.JobID
	case *schema.Start:
		id = r.JobID
	case *schema.End:
		id = r.JobID
	}
	if id != "" {
		s.foreign = !SameJob(id, s.JobID)
	}
	if s.foreign && s.firstForeign == nil {
		s.firstForeign = fmt.Errorf("%s: this is job %.80q, not %q; left its lines out", place(file, e.Number), id, s.JobID)
	}
	return s.foreign
}

// Holds keeps back a record whose time has leapt, as a log's first always has.
func (s *Screen) Holds(e *Entry) bool {
	sample, _ := e.Record.(*schema.Sample)
	vouched := s.TrustElapsed && sample != nil && sample.ElapsedSec != nil
	if !vouched && *TimeOf(e.Record) > s.last+windowOf(e.Record)+leapSec {
		s.held = *e
		return true
	}
	s.pass(e.Record)
	return false
}

// HoldsAfter reports whether the record that is held claims a time well after t, and is not the log's first.
func (s *Screen) HoldsAfter(t float64) bool {
	return s.held.Record != nil && s.last > 0 && *TimeOf(s.held.Record) > t+leapSec
}

func (s *Screen) pass(r any) {
	if !isMark(r) {
		s.last = cmp.Or(*TimeOf(r), s.last)
	}
}

// Release returns the record that is held, if any. next is nil at the log's end.
func (s *Screen) Release(next any, file string) any {
	held := s.held.Record
	if held == nil {
		return nil
	}
	s.held.Record = nil
	if t, wrong := s.rightTime(held, next); wrong {
		*TimeOf(held) = metric.Round(t, 3)
		s.firstLeap = cmp.Or(s.firstLeap, fmt.Errorf("%s: its time is far in the future; went by the lines around it", place(file, s.held.Number)))
	}
	s.pass(held)
	return held
}

func (s *Screen) rightTime(held, next any) (t float64, wrong bool) {
	_, isStart := held.(*schema.Start)
	claimed, sinceLast := *TimeOf(held), s.last+windowOf(held)
	if next == nil || isMark(held) || isMark(next) {
		return sinceLast, s.last > earliestClock && !isStart && claimed > sinceLast+endlessSec
	}
	after := *TimeOf(next)
	if t = after - windowOf(next); s.last == 0 {
		// With no record before it, a short leap cannot be told from a clock that was then stepped back.
		return t, after > earliestClock && claimed > after+endlessSec
	}
	if !isStart {
		t = min(sinceLast, after)
	}
	return t, after >= s.last-leapSec && claimed > after+leapSec
}

// isMark knows the one record whose time may be by another node's clock.
func isMark(r any) bool {
	_, is := r.(*schema.Mark)
	return is
}

func windowOf(r any) float64 {
	if sample, ok := r.(*schema.Sample); ok {
		return sample.DtSec
	}
	return 0
}

// Trouble returns the first case of each kind so far.
func (s *Screen) Trouble() []error {
	return slices.DeleteFunc([]error{s.firstForeign, s.firstLeap}, func(err error) bool { return err == nil })
}

// place leaves out a line's number that is unknown.
func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return fmt.Sprintf("%s:%d", file, line)
}
