package sampler

import (
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// A device is a reader that can make its caller wait. A thorough reading is
// asked for at the start, about every 30 s, at marks and at the end.
type device[T any] interface {
	Read(now time.Time, thorough bool) (T, error)
	Close()
}

// remote is a device that is read by errands.
type remote[T any] struct {
	name, path string
	// rest is the least time between ordinary readings.
	rest time.Duration
	// doubt, if not nil, finds in a reading what the log should say of it.
	doubt func(T) string

	device          device[T] // nil if it is not measured
	errand          errand[outcome[T]]
	sent, inspected time.Time // by the sampler's clock
	last            outcome[T]
	// news is the last thorough reading, until it is taken.
	news *T
}

type outcome[T any] struct {
	value    T
	err      error
	thorough bool
}

// open must be called while the logger may still be root.
func (r *remote[T]) open(s *Sampler, open func() (device[T], error)) {
	if !s.enabled(r.name) {
		return
	}
	device, err := open()
	if err != nil {
		s.sources.unavailable(r.name, err.Error())
		return
	}
	r.device, r.last.err = device, errSilent(r.path)
}

func errSilent(path string) error {
	return kernelfile.Fixable(path+" does not answer", "check the kernel's log, or leave it out with --disable")
}

// ask starts a reading if one is due. With exact, one that is under way will not do.
func (r *remote[T]) ask(s *Sampler, exact bool) {
	if r.device == nil {
		return
	}
	if exact {
		r.collect(s, s.edgePatience)
	} else {
		r.collect(s, 0)
	}
	now := s.now
	thorough := exact || now.Sub(r.inspected) >= eventsEvery
	// A source that has never been there is only looked for now and then.
	if r.errand.out() || !thorough && (now.Sub(r.sent) < r.rest || !s.sources.hasWorked(r.name)) {
		return
	}
	if r.sent = now; thorough {
		r.inspected = now
	}
	r.errand.send(func() outcome[T] {
		value, err := r.device.Read(now, thorough)
		return outcome[T]{value, err, thorough}
	})
}

func (r *remote[T]) collect(s *Sampler, patience time.Duration) {
	if answer, ok := r.errand.collect(patience); ok {
		if r.last = answer; answer.thorough {
			r.news = new(answer.value)
		}
	} else if r.errand.outFor(s.stuckAfter) {
		r.last = outcome[T]{err: errSilent(r.path)}
	}
}

// await returns the latest reading, and whether all of it is good.
func (r *remote[T]) await(s *Sampler, patience time.Duration) (value T, ok bool) {
	if r.device == nil {
		return value, false
	}
	r.collect(s, patience)
	doubt := ""
	if r.doubt != nil {
		doubt = r.doubt(r.last.value)
	}
	s.sources.ofNode(r.name, r.path, doubt, r.last.err)
	return r.last.value, r.last.err == nil
}

// close leaves the files to a reading that is still using them.
func (r *remote[T]) close() {
	switch {
	case r.device == nil:
	case r.errand.out():
		go func() {
			<-r.errand.answers
			r.device.Close()
		}()
	default:
		r.device.Close()
	}
}
