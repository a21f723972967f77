package logger

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/schema"
)

const (
	pollEvery  = 250 * time.Millisecond // while the job is absent, or has just come
	settleTime = 3 * time.Second
	maxWatched = 256

	// How long the job may be absent from a node before its logger concludes
	// that no epilogue will come.
	absentAfterWork        = 30 * time.Second
	absentBeforeWork       = 10 * time.Minute
	absentWhileInteractive = 24 * time.Hour
)

// jobWatcher follows a job from outside it, for a site's logger. The job's cgroup
// appears after the prologue, may vanish with each step, and has gone before the
// epilogue. So the counters are read as soon as each task exits. Other loggers
// have a nil jobWatcher, which does nothing.
type jobWatcher struct {
	r       *recorder
	ctx     context.Context
	pid     int              // the logger's own
	facts   chan<- nodeFacts // nil once they have been sent
	wake    chan struct{}
	timer   *time.Timer
	watched map[int]bool

	present   bool
	everSeen  bool
	sawWork   bool      // a process of the job's, and not just its cgroup
	changed   time.Time // when the job last came or went
	lastCheck time.Time // by endIfGone
}

func newJobWatcher(ctx context.Context, r *recorder, facts chan<- nodeFacts) *jobWatcher {
	w := &jobWatcher{r: r, ctx: ctx, pid: os.Getpid(), facts: facts, wake: make(chan struct{}, 1), changed: r.began}
	w.timer = time.AfterFunc(pollEvery, func() { notify(w.wake) })
	w.afterReading()
	return w
}

func (w *jobWatcher) wakes() <-chan struct{} {
	if w == nil {
		return nil
	}
	return w.wake
}

func (w *jobWatcher) poll() {
	w.r.sampler.Peek(time.Now(), w.present && time.Since(w.changed) < settleTime)
	w.afterReading()
}

func (w *jobWatcher) afterReading() {
	if w == nil {
		return
	}
	members := w.r.sampler.Members()
	if present := (w.r.sampler.InCgroup() || len(members) > 0) && !w.isLeftAlone(members); present != w.present {
		w.present, w.everSeen, w.changed = present, true, time.Now()
	}
	w.sawWork = w.sawWork || len(members) > 0
	hasLimits := w.r.sampler.MemoryLimit() != nil && len(members) > 0
	if hasLimits || w.present && time.Since(w.changed) >= pollEvery || time.Since(w.r.began) > timeout.Cgroup {
		w.sendFacts()
	}
	if p := &w.r.Plan; w.sawWork && p.Leads() && p.Job.Booking.Source == schema.SourceScheduler {
		w.r.Hub.RequireStatus()
	}
	w.r.findGPUs(members)
	w.watch(members)
	if !w.present || time.Since(w.changed) < settleTime {
		w.timer.Reset(pollEvery)
	}
	if !w.present {
		w.endIfGone()
	}
}

// isLeftAlone reports whether this logger is inside the job, with nothing but
// the scheduler's processes and jobmon's. The cgroup then lasts as long as it does.
func (w *jobWatcher) isLeftAlone(members []procfs.Member) bool {
	if !slices.ContainsFunc(members, func(m procfs.Member) bool { return m.PID == w.pid }) {
		return false
	}
	helpers := helpersOf(w.r.Plan.Scheduler().Traits())
	return !slices.ContainsFunc(members, func(m procfs.Member) bool { return m.Own && !slices.Contains(helpers, m.Name()) })
}

func (w *jobWatcher) sendFacts() {
	if w != nil && w.facts != nil {
		w.facts <- w.r.facts()
		w.facts = nil
	}
}

// watch arranges for a reading when each task exits.
func (w *jobWatcher) watch(members []procfs.Member) {
	watched := map[int]bool{}
	for _, m := range members {
		if !m.Own || !m.Task || len(watched) == maxWatched {
			continue
		}
		if watched[m.PID] = true; !w.watched[m.PID] {
			go func() {
				if procfs.WatchExit(w.ctx, m.PID) {
					notify(w.wake)
				}
			}()
		}
	}
	w.watched = watched
}

// endIfGone ends the logger if the job seems to be over. A batch script keeps the
// job present on the first node; the others are idle between steps, and so
// end when the first does.
func (w *jobWatcher) endIfGone() {
	p, absent := &w.r.Plan, time.Since(w.changed)
	if absent < absentAfterWork || time.Since(w.lastCheck) < absentAfterWork {
		return
	}
	w.lastCheck = time.Now()
	end, limited := bookedEnd(p.Job.Booking)
	switch {
	case limited && time.Since(end) > absentAfterWork, !limited && absent > absentWhileInteractive && p.Leads():
		w.giveUp()
	case w.r.out == nil: // its file system has never answered
		w.giveUp()
	case !p.Leads():
		out := w.r.out
		out.flusher.do(func() {
			if leaderHasGone(out) {
				w.giveUp()
			}
		})
	case !p.Job.Interactive && (w.everSeen || absent > absentBeforeWork):
		w.giveUp()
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
	silence := max(absentBeforeWork, 3*out.plan.Interval)
	if log, err := os.Stat(filepath.Join(job.Dir, job.Files[0].Log)); err == nil {
		return time.Since(log.ModTime()) > silence
	}
	return time.Since(time.UnixMilli(int64(out.start.T*1000))) > absentWhileInteractive
}

func (w *jobWatcher) giveUp() {
	w.r.Hub.End(&schema.Exit{ExitReason: schema.Unknown + ": the job has gone and no epilogue came"})
}
