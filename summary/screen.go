package summary

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/jobfile"
	"github.com/jobmon/jobmon/internal/record"
	"github.com/jobmon/jobmon/manifest"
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

// screen keeps from the fold what is well formed and yet wrong: another job's
// records, and a time that is far ahead of those around it.
type screen struct {
	jobID   string // any job's if empty
	foreign bool   // the last record that named a job named another

	last float64      // the time of the last record that was let through
	held record.Entry // until the next record shows whether its time is right

	firstForeign, firstLeap error
}

// sameJob goes by file names, as everything that finds a job does.
func sameJob(a, b string) bool {
	return a == b || a == "" || b == "" || manifest.Safe(a) == manifest.Safe(b)
}

func (s *screen) isForeign(e *record.Entry, file string) bool {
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
		s.foreign = !sameJob(id, s.jobID)
	}
	if s.foreign && s.firstForeign == nil {
		s.firstForeign = fmt.Errorf("%s:%d: this is job %.80q, not %q; left its lines out", file, e.Number, id, s.jobID)
	}
	return s.foreign
}

// holds keeps back a record whose time has leapt, as a log's first always has.
func (s *screen) holds(e *record.Entry) bool {
	sample, _ := e.Record.(*schema.Sample)
	vouched := sample != nil && sample.ElapsedSec != nil // the fold's clock goes by that
	if !vouched && *record.TimeOf(e.Record) > s.last+windowOf(e.Record)+leapSec {
		s.held = *e
		return true
	}
	s.pass(e.Record)
	return false
}

func (s *screen) pass(r any) {
	if !isMark(r) {
		s.last = cmp.Or(*record.TimeOf(r), s.last)
	}
}

// release returns the record that is held, if any. next is nil at the log's end.
func (s *screen) release(next any, file string) any {
	held := s.held.Record
	if held == nil {
		return nil
	}
	s.held.Record = nil
	if t, wrong := s.rightTime(held, next); wrong {
		*record.TimeOf(held) = round(t, 3)
		s.firstLeap = cmp.Or(s.firstLeap, fmt.Errorf("%s:%d: its time is far in the future; went by the lines around it", file, s.held.Number))
	}
	s.pass(held)
	return held
}

func (s *screen) rightTime(held, next any) (t float64, wrong bool) {
	_, isStart := held.(*schema.Start)
	claimed, sinceLast := *record.TimeOf(held), s.last+windowOf(held)
	if next == nil || isMark(held) || isMark(next) {
		return sinceLast, s.last > earliestClock && !isStart && claimed > sinceLast+endlessSec
	}
	after := *record.TimeOf(next)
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

func (s *screen) trouble() []error {
	return slices.DeleteFunc([]error{s.firstForeign, s.firstLeap}, func(err error) bool { return err == nil })
}

func screenSummary(s *schema.NodeSummary, name, jobID string) error {
	err := record.Tame(s)
	if !sameJob(s.JobID, jobID) {
		err = fmt.Errorf("this is job %.80q, not %q; left it out", s.JobID, jobID)
	}
	if err != nil {
		return jobfile.Fault(name, err)
	}
	return nil
}
