package logger

import (
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

const drainPoll = 200 * time.Millisecond

// drain is the time between the scheduler's TERM and the end. A job may use it
// to write a checkpoint, which is its work as much as any.
type drain struct {
	began, deadline time.Time
	ticker          *time.Ticker
	helpers         []string // the programs that only wait for this one to end
}

func newDrain(traits scheduler.Traits) *drain {
	now, helpers := time.Now(), slices.Concat([]string{procfs.OwnName(), probe.Program}, traits.Launchers, traits.Helpers)
	return &drain{began: now, deadline: now.Add(traits.Grace), ticker: time.NewTicker(drainPoll), helpers: helpers}
}

func (d *drain) polls() <-chan time.Time {
	if d == nil {
		return nil
	}
	return d.ticker.C
}

func (d *drain) poll(r *recorder) {
	now := time.Now()
	r.sampler.Peek(now, true)
	if now.After(d.deadline) || !slices.ContainsFunc(r.sampler.Members(), d.isWork) {
		d.ticker.Stop()
		r.Hub.Quit()
	}
}

// isWork leaves out the processes that are only waiting for this one to end.
func (d *drain) isWork(m procfs.Member) bool {
	return m.Own && !slices.Contains(d.helpers, m.Name())
}
