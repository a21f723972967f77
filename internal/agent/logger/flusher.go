package logger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// flushEvery is the shortest time between writes. With a node's stagger, which is
// shorter still, a sample is in the file within 2 s.
const flushEvery = 950 * time.Millisecond

// pastNextTick is how long a line that comes too soon waits, on a node with no
// stagger. The next tick then usually takes it along, which saves a wake-up and
// keeps the writes in step with the ticks.
const pastNextTick = 1050 * time.Millisecond

// The log is opened again at each checkpoint at first, and then seldom, since that is two requests to a metadata server.
const (
	reopenOftenFor = 2 * time.Minute
	reopenEvery    = 5 * time.Minute
)

// flusher does all the writing, in a goroutine of its own, so that a slow file
// system never delays a sample.
type flusher struct {
	out             *output
	report          func(...string)
	summary         atomic.Pointer[schema.NodeSummary] // waiting to be written
	dirty           chan struct{}
	urgent          chan struct{}
	tasks           chan func()
	closing         chan chan<- error
	failed          bool
	began, reopened time.Time
	lost            uint64 // lines, as last reported
}

func startFlusher(out *output, report func(...string)) *flusher {
	f := &flusher{
		out: out, report: report, dirty: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		tasks: make(chan func(), 1), closing: make(chan chan<- error, 1), began: time.Now(),
	}
	go f.run(stagger(out.start.NodeRank))
	return f
}

// stagger spreads the nodes' writes over the second after their common tick.
func stagger(rank *int) time.Duration {
	if rank == nil {
		return 0
	}
	return time.Duration(*rank*557%900) * time.Millisecond
}

func (f *flusher) soon() { notify(f.dirty) }

func (f *flusher) now() { notify(f.urgent) }

// notify signals c without blocking.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// do queues a task that uses the file system, unless one is queued already.
func (f *flusher) do(task func()) {
	select {
	case f.tasks <- task:
	default:
	}
}

// close writes what is left, and blocks for as long as that takes.
func (f *flusher) close() error {
	done := make(chan error, 1)
	f.closing <- done
	return <-done
}

func (f *flusher) run(stagger time.Duration) {
	var due <-chan time.Time
	var flushed time.Time
	for {
		select {
		case <-f.dirty:
			if wait := max(stagger, flushEvery-time.Since(flushed)); wait > 0 {
				if stagger == 0 {
					wait = pastNextTick
				}
				if due == nil {
					due = time.After(wait)
				}
				continue
			}
		case <-due:
		case <-f.urgent:
		case task := <-f.tasks:
			task()
			continue
		case done := <-f.closing:
			done <- f.finish()
			return
		}
		due, flushed = nil, time.Now()
		f.flush()
	}
}

// flush reopens the log at some checkpoints, in case it has been removed.
func (f *flusher) flush() {
	var err error
	if f.summary.Load() != nil && (time.Since(f.began) < reopenOftenFor || time.Since(f.reopened) > reopenEvery || f.failed) {
		err, f.reopened = f.out.log.Release(), time.Now()
	}
	err = cmp.Or(err, f.out.log.Flush())
	err = cmp.Or(err, f.noteLoss(), f.writeSummary())
	if err != nil && !f.failed {
		f.failed = true
		f.report(fmt.Sprintf("writing in %s failed for a time: %v", f.out.dir, cause(err)))
	}
}

// finish makes the directory again if it has gone. That is left until the end,
// because a job that removes a directory may be about to make it again itself.
func (f *flusher) finish() error {
	released := f.out.log.Release()
	if _, err := os.Stat(f.out.dir); errors.Is(err, fs.ErrNotExist) {
		_ = os.MkdirAll(f.out.dir, 0o777) // a failure shows when the log is written
	}
	closed := f.out.log.Close()
	// No region follows a site's logger.
	if s := f.summary.Load(); s != nil && closed == nil && f.out.plan.Role != config.Site {
		s.ResumeState = saveFold(f.out.fold, filepath.Join(f.out.dir, f.out.entry.Log))
	}
	// The summary comes last: it tells the node that merges that the log is complete.
	return cmp.Or(closed, f.noteLoss(), f.writeSummary(), released)
}

func (f *flusher) noteLoss() error {
	lost := f.out.log.Lost()
	if lost == f.lost {
		return nil
	}
	f.report(fmt.Sprintf("the log in %s was removed, and %s with it; the totals are still exact", f.out.dir, human.Count(lost-f.lost, "line")))
	f.lost = lost
	return f.out.rejoin()
}

func (f *flusher) writeSummary() error {
	if s := f.summary.Swap(nil); s != nil {
		return f.out.writeSummary(s)
	}
	return nil
}
