package logger

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/schema"
)

const (
	lookEvery   = 250 * time.Millisecond // while the job is absent, or has just come
	settleTime  = 3 * time.Second
	mostWatched = 256

	// How long the job may be absent from a node before its logger concludes
	// that no epilogue will come.
	afterWork        = 30 * time.Second
	beforeWork       = 10 * time.Minute
	whileInteractive = 24 * time.Hour
)

// vigil is what a logger outside the job needs and one inside does not. The
// job's cgroup comes after the prologue, may go with each step, and has gone
// before the epilogue. Its counters must be read between a task's end and then.
// Its methods do nothing on nil.
type vigil struct {
	r       *recorder
	ctx     context.Context
	facts   chan<- nodeFacts // nil once told
	wake    chan struct{}
	timer   *time.Timer
	watched map[int]bool

	present   bool
	everSeen  bool
	sawWork   bool      // a process of the job's, and not just its cgroup
	changed   time.Time // when the job last came or went
	suspected time.Time
}

func newVigil(ctx context.Context, r *recorder, facts chan<- nodeFacts) *vigil {
	v := &vigil{r: r, ctx: ctx, facts: facts, wake: make(chan struct{}, 1), changed: r.began}
	v.timer = time.AfterFunc(lookEvery, func() { nudge(v.wake) })
	v.afterReading()
	return v
}

func (v *vigil) wakes() <-chan struct{} {
	if v == nil {
		return nil
	}
	return v.wake
}

func (v *vigil) look() {
	v.r.sampler.Peek(time.Now(), v.present && time.Since(v.changed) < settleTime)
	v.afterReading()
}

func (v *vigil) afterReading() {
	if v == nil {
		return
	}
	members := v.r.sampler.Members()
	if present := v.r.sampler.InCgroup() || len(members) > 0; present != v.present {
		v.present, v.everSeen, v.changed = present, true, time.Now()
	}
	v.sawWork = v.sawWork || len(members) > 0
	hasLimits := v.r.sampler.MemoryLimit() != nil && len(members) > 0
	if hasLimits || v.present && time.Since(v.changed) >= lookEvery || time.Since(v.r.began) > timeout.Cgroup {
		v.tellFacts()
	}
	if p := &v.r.Plan; v.sawWork && p.Leads() && p.Job.Booking.Source == schema.SourceScheduler {
		v.r.Hub.WantSureStatus()
	}
	v.r.seekGPUs(members)
	v.watch(members)
	if !v.present || time.Since(v.changed) < settleTime {
		v.timer.Reset(lookEvery)
	}
	if !v.present {
		v.suspect()
	}
}

func (v *vigil) tellFacts() {
	if v != nil && v.facts != nil {
		v.facts <- v.r.facts()
		v.facts = nil
	}
}

// watch has each task's end wake the vigil.
func (v *vigil) watch(members []procfs.Member) {
	watched := map[int]bool{}
	for _, m := range members {
		if !m.Own || !m.Task || len(watched) == mostWatched {
			continue
		}
		if watched[m.PID] = true; !v.watched[m.PID] {
			go func() {
				if procfs.WatchExit(v.ctx, m.PID) {
					nudge(v.wake)
				}
			}()
		}
	}
	v.watched = watched
}

// suspect ends the logger if the job seems to be over. A batch script keeps the
// job present on the first node; the others stand idle between steps, and so
// take their cue from the first.
func (v *vigil) suspect() {
	p, absent := &v.r.Plan, time.Since(v.changed)
	if absent < afterWork || time.Since(v.suspected) < afterWork {
		return
	}
	v.suspected = time.Now()
	end, limited := bookedEnd(p.Job.Booking)
	switch {
	case limited && time.Since(end) > afterWork, !limited && absent > whileInteractive && p.Leads():
		v.giveUp()
	case v.r.out == nil: // its file system has never answered
		v.giveUp()
	case !p.Leads():
		out := v.r.out
		out.disk.do(func() {
			if leaderHasGone(out) {
				v.giveUp()
			}
		})
	case !p.Job.Interactive && (v.everSeen || absent > beforeWork):
		v.giveUp()
	}
}

func leaderHasGone(out *output) bool {
	job, err := finalize.Open(out.dir, out.start.JobID)
	if err != nil || len(job.Files) == 0 || job.Attempt > out.start.Attempt {
		return true
	}
	if _, finished := job.AwaitLeader(time.Now()); finished {
		return true
	}
	silence := max(beforeWork, 3*out.plan.Interval)
	if log, err := os.Stat(filepath.Join(job.Dir, job.Files[0].Log)); err == nil {
		return time.Since(log.ModTime()) > silence
	}
	return time.Since(time.UnixMilli(int64(out.start.T*1000))) > whileInteractive
}

func (v *vigil) giveUp() {
	v.r.Hub.End(&schema.Exit{ExitReason: schema.Unknown + ": the job has gone and no epilogue came"})
}
