package logger

import (
	"fmt"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/manifest"
	"github.com/jobmon/jobmon/schema"
)

// peersOf names the nodes that were started along with this one. nil means all of them.
func peersOf(p *config.Plan) []string {
	task := p.Job.Task
	switch {
	case len(p.Job.Nodes) <= 1, p.SingleNode, p.Role == config.ByHand, p.Role == config.Local && task == nil:
		return []string{}
	case p.Role != config.Local || task.Nodes == nil:
		return nil
	}
	names := make([]string, len(task.Nodes))
	for i, name := range task.Nodes {
		names[i] = scheduler.Short(name)
	}
	return names
}

// end takes the last sample, closes the segment and, if that is this node's task, merges.
func (r *recorder) end(request control.Request) []string {
	began := time.Now()
	last := r.take(true)
	if request.PeakRSS > 0 {
		last.RSSLargestProcessBytes = &request.PeakRSS
	}
	if r.out == nil && !r.awaitOutput() {
		return nil
	}
	r.probes.Finish(r.sampled)
	r.probes.Fill(last, r.sampled)
	r.add(last)
	r.noteEvents(sampler.End)
	exit := r.detectTimeLimit(request, began)
	if request.Doubtful && !r.Plan.Leads() && !r.Plan.Disables(schema.SourceScheduler) {
		exit = r.firstNodesExit(exit)
	}
	cpu := opt.Value(last.CPUUsageSec)
	r.add(&schema.End{
		Event: schema.EventEnd, UserID: last.UserID, JobID: last.JobID, T: last.T, Exit: exit, Samples: r.samples,
		DurationSec: *last.ElapsedSec, CPUCoreSeconds: cpu, CPUCoreHours: cpu / 3600, LinesDropped: r.out.dropped,
		SchedulerWalltimeSec: request.WalltimeUsedSec,
	})
	if r.out.dropped > 0 {
		r.Hub.Report(human.Count(r.out.dropped, "line") + " could not be written in time; the totals are still exact")
	}
	r.out.flusher.summary.Store(r.out.summary())

	peersBy, allBy := r.deadlines(began)
	var closeErr error
	result := make(chan []string, 1)
	if !timeout.Run(min(timeout.LoggerEnd, time.Until(allBy)), func() { closeErr = r.out.flusher.close() }) ||
		!timeout.Run(time.Until(allBy), func() { result <- r.mergeJob(closeErr, peersBy) }) {
		r.Hub.Report(fmt.Sprintf("gave up waiting for %s; jobsum can summarise what was written", r.out.dir))
		return nil
	}
	return <-result
}

// endTimeout bounds how long a logger takes to end, whatever the file system does.
func endTimeout(p *config.Plan) time.Duration {
	if p.Role == config.Site {
		return timeout.SiteEnd
	}
	return timeout.LoggerEnd
}

// deadlines returns when to stop waiting for the other nodes, and when to stop waiting at all.
func (r *recorder) deadlines(began time.Time) (peersBy, allBy time.Time) {
	peersBy, allBy = began.Add(timeout.OtherNodes), began.Add(endTimeout(&r.Plan))
	if r.Plan.Role == config.Site {
		peersBy = began.Add(timeout.SiteOtherNodes)
	}
	if r.grace != nil {
		// The others may sample for as long as the grace lasts.
		peersBy = r.grace.deadline.Add(timeout.AfterGrace)
		if merged := peersBy.Add(timeout.Merge); merged.After(allBy) {
			allBy = merged
		}
	}
	return peersBy, allBy
}

// awaitOutput is for a job that ends before its output is prepared.
func (r *recorder) awaitOutput() bool {
	r.watcher.sendFacts()
	select {
	case p := <-r.prepared:
		if p.writer != nil {
			defer p.writer.Close()
		}
		return r.useOutput(p)
	case <-time.After(timeout.LoggerEnd):
		r.Hub.Report(fmt.Sprintf("nothing was measured: %s does not respond", r.Plan.Dir))
		return false
	}
}

// detectTimeLimit tells a time limit from a cancellation, which get the same signal.
func (r *recorder) detectTimeLimit(request control.Request, now time.Time) schema.Exit {
	exit := *request.Exit
	if used := request.WalltimeUsedSec; used > 0 { // before 22.05, OpenPBS has no status for the limit
		killed := outcome.CauseOf(exit) == outcome.Cancelled
		if limit := r.Plan.Job.Booking.WalltimeSec; killed && limit != nil && used >= *limit {
			return scheduler.TimedOut()
		}
		return exit
	}
	if r.grace != nil {
		now = r.grace.began
	}
	terminated := opt.Value(exit.ExitStatus) == *scheduler.Terminated().ExitStatus && outcome.CauseOf(exit) == "" ||
		r.grace != nil && exit.ExitStatus == nil
	if end, known := bookedEnd(r.Plan.Job.Booking); known && terminated && !now.Before(end) {
		return scheduler.TimedOut()
	}
	return exit
}

// firstNodesExit returns the exit that the first node records, since that node asks the scheduler.
func (r *recorder) firstNodesExit(reported schema.Exit) schema.Exit {
	// The answer may have reached the manifest after this node stopped waiting for it.
	asked := func(job finalize.Job) bool {
		return opt.Value(job.Booking).Source == schema.SourceScheduler || r.Plan.Job.Booking.Source == schema.SourceScheduler
	}
	found := make(chan schema.Exit, 1)
	timeout.Run(timeout.FirstNodeExit+time.Second, func() {
		if job, err := finalize.Open(r.out.dir, r.out.start.JobID); err != nil || !job.HasLeader() || !asked(job) {
			found <- reported
		} else if exit, finished := job.AwaitLeader(time.Now().Add(timeout.FirstNodeExit)); finished {
			found <- exit
		}
	})
	if len(found) == 0 {
		return schema.Exit{ExitReason: schema.Unknown + ": the job was ended here while its first node was still at work"}
	}
	return <-found
}

func bookedEnd(b schema.Booking) (time.Time, bool) {
	if b.JobStart == nil || b.WalltimeSec == nil {
		return time.Time{}, false
	}
	return time.Unix(int64(*b.JobStart)+int64(*b.WalltimeSec), 0), true
}

func (r *recorder) mergeJob(closeErr error, peersBy time.Time) []string {
	o := r.out
	if closeErr != nil {
		r.Hub.Report(fmt.Sprintf("the end of the log could not be written in %s: %v", o.dir, cause(closeErr)))
		return nil
	}
	// A slower node may have replaced the manifest with one that lacks this node.
	m, err := manifest.Join(o.dir, o.plan.Manifest(r.began), o.entry.Log, *o.start)
	job := finalize.Job{Dir: o.dir, Manifest: m}
	if err != nil || m.Attempt > o.start.Attempt || o.plan.NoMerge || !r.awaitTurnToMerge(&job, peersBy) {
		return nil
	}
	merged, err := job.Merge()
	if err != nil {
		r.Hub.Report(fmt.Sprintf("the merge had a problem: %v; try jobsum merge", err))
	}
	if o.plan.Role == config.Local && o.plan.Job.Task != nil {
		r.Hub.Report(unseenGPUs(merged)...)
	}
	return job.Headline(merged)
}

// unseenGPUs warns about a logger that a rank started. Where Slurm binds GPUs to
// tasks, it shares that rank's device cgroup, and cannot open the others'.
func unseenGPUs(m schema.Merged) []string {
	if m.SUInputs == nil || len(m.GPUs) == 0 || len(m.NodesMissing) > 0 || len(m.GPUs) >= opt.Value(m.SUInputs.NGPUs) {
		return nil
	}
	return []string{fmt.Sprintf("measured only %d of the job's %d GPUs, because a logger that a rank starts may see only that rank's; "+
		"put jobmon first, as in: jobmon run -- srun ...", len(m.GPUs), *m.SUInputs.NGPUs)}
}

// awaitTurnToMerge reports whether this node merges, and if so waits for the others first.
func (r *recorder) awaitTurnToMerge(job *finalize.Job, peersBy time.Time) bool {
	p := &r.out.plan
	if p.Job.Nodes == nil || p.Role == config.ByHand {
		return job.IsOver() // nobody leads, so the last node to finish merges
	}
	if !p.Leads() {
		// The first node has merged already, or never started.
		return (r.out.unmerged || job.IsMerged() || !job.HasLeader()) && job.IsOver()
	}
	var startBy time.Time
	if p.Role == config.Local {
		startBy = r.began.Add(timeout.OtherRanks) // the ranks of a short step do not all start together
	}
	if peers := peersOf(p); peers == nil || len(peers) > 1 {
		*job = job.Await(peers, startBy, peersBy)
	}
	return true
}
