package logger

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jobmon/jobmon/schema"
)

// flushEvery is the least time between writes. With a node's stagger, which is
// shorter, a sample is in the file within 2 s.
const flushEvery = 950 * time.Millisecond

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
			wait := max(stagger, flushEvery-time.Since(flushed))
			if due == nil && wait > 0 {
				due = time.After(wait)
			}
			if due != nil {
				continue
			}
		case <-due:
		case <-d.urgent:
		case chore := <-d.chores:
			chore()
			continue
		case done := <-d.closing:
			// The summary comes last: it is what tells the merger that the log is whole.
			done <- errors.Join(d.out.log.Close(), d.writeSummary())
			return
		}
		due, flushed = nil, time.Now()
		d.flush()
	}
}

func (d *disk) flush() {
	err := errors.Join(d.out.log.Flush(), d.writeSummary())
	if err != nil && !d.failed {
		d.failed = true
		d.report(fmt.Sprintf("writing in %s failed for a time: %v", d.out.dir, cause(err)))
	}
}

func (d *disk) writeSummary() error {
	if s := d.summary.Swap(nil); s != nil {
		return d.out.writeSummary(s)
	}
	return nil
}
