package sampler

import "time"

// waits says how long errands are given.
type waits struct {
	// tickPatience lets a healthy source answer in time for its own sample.
	// The job's counters have been read by then, and a late answer goes in the next.
	tickPatience time.Duration
	// edgePatience is for the start, a mark and the end, where totals must be exact.
	edgePatience time.Duration
	// stuckAfter is when the log is told of a read that has not returned.
	stuckAfter time.Duration
}

func usualWaits() waits {
	return waits{tickPatience: 2 * time.Millisecond, edgePatience: time.Second, stuckAfter: 10 * time.Second}
}

// An errand is a read that may never return. Nothing can interrupt one, so it
// runs apart from the sampler, and is not sent again until it is back.
type errand[T any] struct {
	answers chan T
	sent    time.Time // zero unless it is out
}

func (e *errand[T]) out() bool { return !e.sent.IsZero() }

// outFor reports whether the errand has been out for longer than d.
func (e *errand[T]) outFor(d time.Duration) bool { return e.out() && time.Since(e.sent) > d }

// send starts read, unless the last one is still out.
func (e *errand[T]) send(read func() T) {
	if e.out() {
		return
	}
	if e.answers == nil {
		e.answers = make(chan T, 1)
	}
	e.sent = time.Now()
	go func() { e.answers <- read() }()
}

// collect returns the answer if it comes within patience of the sending, so an
// errand that is stuck is waited for only once.
func (e *errand[T]) collect(patience time.Duration) (answer T, ok bool) {
	if !e.out() {
		return answer, false
	}
	if left := patience - time.Since(e.sent); left > 0 && len(e.answers) == 0 {
		timer := time.NewTimer(left)
		defer timer.Stop()
		select {
		case answer = <-e.answers:
			e.sent = time.Time{}
			return answer, true
		case <-timer.C:
		}
	}
	if len(e.answers) == 0 {
		return answer, false
	}
	e.sent = time.Time{}
	return <-e.answers, true
}
