package logfile

import (
	"cmp"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// jumpSec is a rise in time, from one record to the next, that the record after it must confirm.
	jumpSec = 120
	// endlessSec is a rise that is wrong whatever follows: no job waits so long.
	endlessSec = 366 * 24 * 3600
	// earliestClock is in 2001. An earlier time says nothing about a later one.
	earliestClock = 1e9
)

// SameJob compares ids as they stand in file names, as everything that finds a job does.
func SameJob(a, b string) bool {
	return a == b || a == "" || b == "" || SafeName(a) == SafeName(b)
}

// jobOf returns the id in a record, or "" if it has none.
func jobOf(record any) string {
	switch r := record.(type) {
	case *schema.Sample:
		return r.JobID
	case *schema.Start:
		return r.JobID
	case *schema.End:
		return r.JobID
	}
	return ""
}

// timeCheck corrects a time that is far ahead of those around it. It passes a
// sample that has elapsed_sec, since the [clock] checks that one's time.
type timeCheck struct {
	last float64 // the time of the last record that was let through
	held entry   // until the next record shows whether its time is right
}

// holds keeps back a record whose time has jumped, as a log's first always has.
func (c *timeCheck) holds(e entry) bool {
	sample, _ := e.record.(*schema.Sample)
	if (sample == nil || metric.Inherited(sample)) && *timeOf(e.record) > c.last+windowOf(e.record)+jumpSec {
		c.held = e
		return true
	}
	c.pass(e.record)
	return false
}

// holdsAfter reports whether the record that is held claims a time well after t, and is not the log's first.
func (c *timeCheck) holdsAfter(t float64) bool {
	return c.held.record != nil && c.last > 0 && *timeOf(c.held.record) > t+jumpSec
}

func (c *timeCheck) pass(record any) {
	if !isMark(record) {
		c.last = cmp.Or(*timeOf(record), c.last)
	}
}

// release returns the entry that is held, and whether its time was wrong. next is nil at the log's end.
func (c *timeCheck) release(next any) (held entry, wrong bool) {
	held, c.held = c.held, entry{}
	t, wrong := c.rightTime(held.record, next)
	if wrong {
		*timeOf(held.record) = metric.Round(t, 3)
	}
	c.pass(held.record)
	return held, wrong
}

func (c *timeCheck) rightTime(held, next any) (t float64, wrong bool) {
	_, isStart := held.(*schema.Start)
	claimed, sinceLast := *timeOf(held), c.last+windowOf(held)
	if next == nil || isMark(held) || isMark(next) {
		return sinceLast, c.last > earliestClock && !isStart && claimed > sinceLast+endlessSec
	}
	after := *timeOf(next)
	if t = after - windowOf(next); c.last == 0 {
		// With no record before it, a short jump cannot be told from a clock that was then stepped back.
		return t, after > earliestClock && claimed > after+endlessSec
	}
	if !isStart {
		t = min(sinceLast, after)
	}
	return t, after >= c.last-jumpSec && claimed > after+jumpSec
}

// isMark knows the one record whose time may be by another node's clock.
func isMark(record any) bool {
	_, is := record.(*schema.Mark)
	return is
}

func windowOf(record any) float64 {
	if sample, ok := record.(*schema.Sample); ok {
		return sample.DtSec
	}
	return 0
}
