package logger

import (
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

const gracePoll = 200 * time.Millisecond

// gracePeriod is the time between the scheduler's TERM and the end. Measuring goes
// on, because a job may use it to write a checkpoint.
type gracePeriod struct {
	began, deadline time.Time
	ticker          *time.Ticker
	helpers         []string // the programs that only wait for this one to end
}

func newGracePeriod(traits scheduler.Traits) *gracePeriod {
	now, helpers := time.Now(), slices.Concat(helpersOf(traits), traits.Launchers)
	return &gracePeriod{began: now, deadline: now.Add(traits.Grace), ticker: time.NewTicker(gracePoll), helpers: helpers}
}

// helpersOf names the programs in a job that do none of its work.
func helpersOf(traits scheduler.Traits) []string {
	return append([]string{procfs.OwnName(), probe.Program}, traits.Helpers...)
}

func (g *gracePeriod) polls() <-chan time.Time {
	if g == nil {
		return nil
	}
	return g.ticker.C
}

func (g *gracePeriod) poll(r *recorder) {
	now := time.Now()
	r.sampler.Peek(now, true)
	if now.After(g.deadline) || !slices.ContainsFunc(r.sampler.Members(), g.isWork) {
		g.ticker.Stop()
		r.Hub.Quit()
	}
}

// isWork leaves out the processes that are only waiting for this one to end.
func (g *gracePeriod) isWork(m procfs.Member) bool {
	return m.Own && !slices.Contains(g.helpers, m.Name())
}
