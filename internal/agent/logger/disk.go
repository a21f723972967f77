package logger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// flushEvery is the least time between writes. With a node's stagger, which is
// shorter, a sample is in the file within 2 s.
const flushEvery = 950 * time.Millisecond

// pastNextTick is how long a line that comes too soon waits, on a node with no
// stagger. The next tick then usually takes it along, which saves a wake-up and
// keeps the writes in step with the ticks.
const pastNextTick = 1050 * time.Millisecond

// disk is the goroutine that may be stuck in the file system, so that the
// sampler never is.
type disk struct {
	out     *output
	report  func(...string)
	summary atomic.Pointer[schema.NodeSummary] // waiting to be written
	dirty   chan struct{}
	urgent  chan struct{}
	chores  chan func()
	closing chan chan<- error
	failed  bool
	lost    uint64 // as last reported
}

func startDisk(out *output, report func(...string)) *disk {
	d := &disk{
		out: out, report: report, dirty: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
		chores: make(chan func(), 1), closing: make(chan chan<- error, 1),
	}
	go d.run(stagger(out.start.NodeRank))
	return d
}

// stagger spreads the nodes' writes over the second after their common tick.
func stagger(rank *int) time.Duration {
	if rank == nil {
		return 0
	}
	return time.Duration(*rank*557%900) * time.Millisecond
}

func (d *disk) soon() { nudge(d.dirty) }

func (d *disk) now() { nudge(d.urgent) }

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// do queues a chore, unless one is waiting.
func (d *disk) do(chore func()) {
	select {
	case d.chores <- chore:
	default:
	}
}

// close writes what is left, and blocks for as long as that takes.
func (d *disk) close() error {
	done := make(chan error, 1)
	d.closing <- done
	return <-done
}

func (d *disk) run(stagger time.Duration) {
	var due <-chan time.Time
	var flushed time.Time
	for {
		select {
		case <-d.dirty:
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
		case <-d.urgent:
		case chore := <-d.chores:
			chore()
			continue
		case done := <-d.closing:
			done <- d.finish()
			return
		}
		due, flushed = nil, time.Now()
		d.flush()
	}
}

// flush finds the log anew at each checkpoint, in case it has been removed.
func (d *disk) flush() {
	var err error
	if d.summary.Load() != nil {
		err = d.out.log.Release()
	}
	err = cmp.Or(err, d.out.log.Flush())
	err = cmp.Or(err, d.noteLoss(), d.writeSummary())
	if err != nil && !d.failed {
		d.failed = true
		d.report(fmt.Sprintf("writing in %s failed for a time: %v", d.out.dir, cause(err)))
	}
}

// finish makes the directory again if it has gone. That waits for the end,
// because a job that removes a directory may mean to make it anew itself.
func (d *disk) finish() error {
	released := d.out.log.Release()
	if _, err := os.Stat(d.out.dir); errors.Is(err, fs.ErrNotExist) {
		_ = os.MkdirAll(d.out.dir, 0o777) // the write's error tells of a failure
	}
	// The summary comes last: it is what tells the merger that the log is whole.
	return cmp.Or(d.out.log.Close(), d.noteLoss(), d.writeSummary(), released)
}

func (d *disk) noteLoss() error {
	lost := d.out.log.Lost()
	if lost == d.lost {
		return nil
	}
	d.report(fmt.Sprintf("the log in %s was removed, and %s with it; the totals are exact all the same", d.out.dir, human.Count(lost-d.lost, "line")))
	d.lost = lost
	return d.out.rejoin()
}

func (d *disk) writeSummary() error {
	if s := d.summary.Swap(nil); s != nil {
		return d.out.writeSummary(s)
	}
	return nil
}
