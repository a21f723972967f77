package sampler

import "time"

// timeouts says how long the sampler waits for a read that can block.
type timeouts struct {
	// tickTimeout is long enough for a healthy source to answer for the current sample. The job's counters
	// have been read by then, and a late answer goes into the next sample.
	tickTimeout time.Duration
	// exactTimeout is for the start, a mark and the end, where totals must be exact.
	exactTimeout time.Duration
	// stuckAfter is how long a read may take before it is logged as stuck.
	stuckAfter time.Duration
}

func defaultTimeouts() timeouts {
	return timeouts{tickTimeout: 2 * time.Millisecond, exactTimeout: time.Second, stuckAfter: 10 * time.Second}
}

// An asyncRead is a read that may never return. Nothing can interrupt one, so it runs in its own
// goroutine, and is not started again until it has returned.
type asyncRead[T any] struct {
	results chan T
	started time.Time // zero unless a read is pending
}

func (e *asyncRead[T]) pending() bool { return !e.started.IsZero() }

// pendingFor reports whether a read has been pending for longer than d.
func (e *asyncRead[T]) pendingFor(d time.Duration) bool {
	return e.pending() && time.Since(e.started) > d
}

// start calls read in a new goroutine, unless the last call is still pending.
func (e *asyncRead[T]) start(read func() T) {
	if e.pending() {
		return
	}
	if e.results == nil {
		e.results = make(chan T, 1)
	}
	e.started = time.Now()
	go func() { e.results <- read() }()
}

// collect returns the result if it arrives within timeout of the start, so a stuck read is waited for only once.
func (e *asyncRead[T]) collect(timeout time.Duration) (result T, ok bool) {
	if !e.pending() {
		return result, false
	}
	if left := timeout - time.Since(e.started); left > 0 && len(e.results) == 0 {
		timer := time.NewTimer(left)
		defer timer.Stop()
		select {
		case result = <-e.results:
			e.started = time.Time{}
			return result, true
		case <-timer.C:
		}
	}
	if len(e.results) == 0 {
		return result, false
	}
	e.started = time.Time{}
	return <-e.results, true
}

// afterward calls do at once, or in the background when the pending read has returned.
func (e *asyncRead[T]) afterward(do func()) {
	if !e.pending() {
		do()
		return
	}
	go func() {
		<-e.results
		do()
	}()
}
