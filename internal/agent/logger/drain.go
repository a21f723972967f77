package logger

import (
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/procfs"
)

const drainPoll = 200 * time.Millisecond

// drain is the time between the scheduler's TERM and the end. A job may use it
// to write a checkpoint, which is its work as much as any.
type drain struct {
	began, deadline time.Time
	ticker          *time.Ticker
	own             string // this program's name
}

func newDrain(grace time.Duration) *drain {
	now := time.Now()
	return &drain{began: now, deadline: now.Add(grace), ticker: time.NewTicker(drainPoll), own: procfs.OwnName()}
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
	return m.Own && !slices.Contains([]string{d.own, probe.Program, "slurmstepd", "srun", "pbsdsh", "pbs_tmrsh", "pbs_demux"}, m.Name())
}
