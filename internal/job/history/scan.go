package history

import (
	"iter"
	"runtime"

	"github.com/jobmon/jobmon/internal/base/parallel"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/work"
)

const (
	// walkAhead is how many jobs are found before they are read, so that the bar knows its length.
	walkAhead = 1 << 15
	// readAhead lets the other cores go on while one rebuilds a job from its logs.
	readAhead = 256
	// ballast is memory that is never touched. It keeps the collector from running all the time while little else is held.
	ballast = 16 << 20
)

// Found is a job, or the reason that a file or directory cannot be read.
type Found struct {
	Entry locate.Entry
	Err   error
}

// Find yields what is below dirs, and tells the counter of it well before.
func Find(dirs []string, counter *work.Counter) iter.Seq[*Found] {
	return func(yield func(*Found) bool) {
		found, stop := make(chan *Found, walkAhead), make(chan struct{})
		defer close(stop)
		go func() {
			defer close(found)
			for _, dir := range dirs {
				for entry, err := range locate.Walk(dir) {
					if err == nil {
						counter.Expect(work.JobSize)
					}
					select {
					case found <- &Found{entry, err}:
					case <-stop:
						return
					}
				}
			}
		}()
		for f := range found {
			if !yield(f) {
				return
			}
		}
	}
}

// Scan reads every job below dirs on all cores, and yields in order what keep
// makes of those that pass the filter. It calls note for each that is broken.
func Scan[T any](r Reader, dirs []string, filter Filter, keep func(Job) T, note func(error)) iter.Seq[T] {
	type result struct {
		kept  []T
		notes []error
	}
	read := func(f *Found) (res result) {
		var jobs []Job
		err := f.Err
		if err == nil {
			jobs, err = r.ReadAll(f.Entry)
		}
		if err != nil {
			return result{notes: []error{leftOut{err}}}
		}
		for _, job := range jobs {
			if filter.Passes(job) {
				res.kept, res.notes = append(res.kept, keep(job)), append(res.notes, job.Notes...)
			}
		}
		return res
	}
	return func(yield func(T) bool) {
		defer runtime.KeepAlive(make([]byte, ballast))
		for result := range parallel.MapOn(locate.Readers(dirs...), Find(dirs, r.Work), readAhead, read) {
			for _, err := range result.notes[:min(len(result.notes), mostNotes)] {
				note(err)
			}
			for _, kept := range result.kept {
				if !yield(kept) {
					return
				}
			}
		}
	}
}

// mostNotes is for each job; show tells more.
const mostNotes = 3

type leftOut struct{ error }

func (l leftOut) Error() string { return l.error.Error() + "; left out" }
