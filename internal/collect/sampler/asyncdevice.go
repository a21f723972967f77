package sampler

import (
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// A device is a reader that can block. A thorough reading is requested at the start, about every 30 s,
// at marks and at the end.
type device[T any] interface {
	Read(now time.Time, thorough bool) (T, error)
	Close()
}

// asyncDevice is a device that is read in the background.
type asyncDevice[T any] struct {
	name, path string
	// minInterval is the minimum time between ordinary readings.
	minInterval time.Duration
	// caveat, if not nil, returns what the log should say about the accuracy of a reading.
	caveat func(T) string

	device                device[T] // nil if it is not measured
	asyncRead             asyncRead[readResult[T]]
	started, lastThorough time.Time // by the sampler's clock
	last                  readResult[T]
	// unlogged is the last thorough reading, until it is logged.
	unlogged *T
}

type readResult[T any] struct {
	value    T
	err      error
	thorough bool
}

// open must be called while the logger may still be root.
func (r *asyncDevice[T]) open(s *Sampler, open func() (device[T], error)) {
	if !s.enabled(r.name) {
		return
	}
	device, err := open()
	if err != nil {
		s.sources.ofNode(r.name, r.path, "", err)
		return
	}
	r.device, r.last.err = device, errNoAnswer(r.path)
}

func errNoAnswer(path string) error {
	return kernelfile.Fixable(path+" does not answer", "check the kernel's log, or leave it out with --disable")
}

// startRead starts a reading if one is due. With exact, it first waits for a pending one, which is too old to use.
func (r *asyncDevice[T]) startRead(s *Sampler, exact bool) {
	if r.device == nil {
		return
	}
	if exact {
		r.collect(s, s.exactTimeout)
	} else {
		r.collect(s, 0)
	}
	now := s.now
	thorough := exact || now.Sub(r.lastThorough) >= eventsEvery
	// A source that has never worked is tried only at thorough readings.
	if r.asyncRead.pending() || !thorough && (now.Sub(r.started) < r.minInterval || !s.sources.hasWorked(r.name)) {
		return
	}
	if r.started = now; thorough {
		r.lastThorough = now
	}
	r.asyncRead.start(func() readResult[T] {
		value, err := r.device.Read(now, thorough)
		return readResult[T]{value, err, thorough}
	})
}

func (r *asyncDevice[T]) collect(s *Sampler, timeout time.Duration) {
	if result, ok := r.asyncRead.collect(timeout); ok {
		if r.last = result; result.thorough {
			r.unlogged = new(result.value)
		}
	} else if r.asyncRead.pendingFor(s.stuckAfter) {
		r.last = readResult[T]{err: errNoAnswer(r.path)}
	}
}

// await returns the latest reading, and whether all of it is good.
func (r *asyncDevice[T]) await(s *Sampler, timeout time.Duration) (value T, ok bool) {
	if r.device == nil {
		return value, false
	}
	r.collect(s, timeout)
	caveat := ""
	if r.caveat != nil {
		caveat = r.caveat(r.last.value)
	}
	s.sources.ofNode(r.name, r.path, caveat, r.last.err)
	return r.last.value, r.last.err == nil
}

// close closes the device, after any pending read has returned.
func (r *asyncDevice[T]) close() {
	if r.device != nil {
		r.asyncRead.afterward(r.device.Close)
	}
}
