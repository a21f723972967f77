// Package relay starts a logger on each of a job's nodes through the scheduler,
// and passes marks and the end on to them. The [Relay] is one process beside the
// job script, and each logger has a [Follower] that listens to it.
package relay

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/finalize"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/agent/logger"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/manifest"
)

// Relay is the backend of a hub whose job has other nodes.
type Relay struct {
	Hub  *lifecycle.Hub
	Plan config.Plan
	Env  scheduler.Env

	job       finalize.Job
	broadcast *broadcast
	launchers *launchers
}

// launchersEnd is how the launchers came to exit.
type launchersEnd int

const (
	onRequest launchersEnd = iota
	early                  // before the end was sent; their loggers may live on, as qdel kills pbs_tmrsh and not its task
	killed                 // by the relay, because they did not exit in time
)

// Run starts the loggers, serves the hub until it ends, and returns the result.
// If they cannot be started, it measures this node by itself.
func (r *Relay) Run() []string {
	local := &logger.Logger{Hub: r.Hub, Env: r.Env, Owner: os.Getuid(), Booked: true}
	warning := logger.LateWarning(r.Plan.Dir, timeout.LoggerStart)
	late := time.AfterFunc(timeout.LoggerStart, func() { r.Hub.Late(warning) })
	queryErr := r.Plan.LoadBooking(r.Env)
	err := r.publish()
	if late.Stop(); err != nil {
		r.Hub.Fail(logger.SuggestDir(err))
		local.Idle()
		return nil
	}
	if queryErr != nil {
		r.Hub.Report(logger.BookingWarning(queryErr))
		ctx, cancel := context.WithCancel(context.Background())
		defer cancel()
		go logger.PublishLateBooking(ctx, r.Plan, r.Env, r.job.Dir, queryErr)
	}
	if err := r.launch(); err != nil {
		r.broadcast.removeFile()
		return r.fallBack(local, err)
	}
	if r.Plan.Traits().TerminatesTasks {
		r.Hub.IgnoreScripts() // the scheduler tells the loggers itself, and the launchers exit with them
	}
	r.Hub.Started(r.job.ManifestPath())
	return r.forward()
}

func (r *Relay) publish() error {
	if note := r.Plan.SettleDir(); note != "" {
		r.Hub.Report(note)
	}
	dir, err := logger.MakeDir(&r.Plan)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, manifest.Name(r.Plan.Job.Identity.JobID))
	if existing, err := os.Stat(path); err == nil {
		defer func() { _ = os.Chmod(path, existing.Mode()) }() // the script's umask must not hide a site's manifest
	}
	if err = logger.Publish(&r.Plan, dir); err != nil {
		return err
	}
	if r.job, err = finalize.Open(dir, r.Plan.Job.Identity.JobID); err != nil {
		return err
	}
	if r.broadcast, err = newBroadcast(r.job); err != nil {
		return logger.CannotWrite(dir, err)
	}
	return nil
}

// launch fails only if no node at all has started.
func (r *Relay) launch() (err error) {
	logs := newLogSizes(r.job)
	if r.launchers, err = startLaunchers(r.launchedPlan(), &r.Plan.Job, r.Env); err != nil {
		return err
	}
	r.broadcast.inputs = r.launchers.inputs
	absent := logs.awaitGrowth(r.launchers)
	if len(absent) == 0 {
		return nil
	}
	why := r.launchers.whyFailed()
	if len(absent) < len(r.job.Files) {
		r.Hub.Report(fmt.Sprintf("no logger has started on %s: %v", human.List(absent), why))
		return nil
	}
	r.launchers.kill()
	return why
}

// launchedPlan leaves out the node list, which the loggers find in the
// manifest: as an argument it could be too long.
func (r *Relay) launchedPlan() config.Plan {
	p := r.Plan
	p.Role, p.Dir, p.TreePID = config.Launched, r.job.Dir, 0
	p.Job.Nodes, p.Job.NodeName, p.Job.NodeIndex, p.Job.Elsewhere = nil, "", nil, false
	p.Launch = &config.Launch{Orders: r.broadcast.path, RelayHost: p.Host, RelayPID: os.Getpid(), Umask: umask()}
	if p.Endpoints.Scrape.HasSecret() || p.Endpoints.DCGM.HasSecret() {
		p.Endpoints, p.Launch.Withheld = wire.Endpoints{}, true
	}
	return p
}

func umask() int {
	mask := syscall.Umask(0o077)
	syscall.Umask(mask)
	return mask
}

func (r *Relay) fallBack(local *logger.Logger, why error) []string {
	if r.Plan.Attached || r.Plan.Job.Rank(r.Plan.Host) < 0 && r.Plan.Job.Elsewhere {
		r.Hub.Fail(fmt.Errorf("no logger could be started: %w", why))
		local.Idle()
		return nil
	}
	r.Hub.Report(fmt.Sprintf("measuring %s only, because loggers could not be started on the job's nodes: %v", r.Plan.Host, why))
	local.Plan = r.Plan
	local.Plan.Role = config.Local
	return local.Run()
}

func (r *Relay) forward() []string {
	for exited, how := r.launchers.exited, onRequest; ; {
		select {
		case <-exited:
			exited, how = nil, early
			go func() {
				r.job.Await(nil, time.Time{}, time.Now().Add(r.Plan.Traits().Grace+timeout.OrphansAfterGrace))
				if r.Plan.Attached {
					r.saveSchedulersEnd()
				}
				r.Hub.Quit()
			}()
		case request := <-r.Hub.Requests():
			switch request.Op {
			case control.Mark, control.Term:
				r.broadcast.send(request.Request)
			case control.Follow:
				if p := request.Probe; p != nil && (p.Scrape != "" || p.DCGM != "") { // the GPU mask holds for this node only
					r.broadcast.send(control.Request{Op: control.Follow, Probe: &wire.ProbeOptions{Endpoints: p.Endpoints}})
				}
			case control.End:
				return r.end(request.Request, how)
			}
			request.Done()
		}
	}
}

// end tells the loggers to end, and waits for the slowest.
func (r *Relay) end(request control.Request, how launchersEnd) []string {
	began := time.Now()
	request.PeakRSS = 0 // it describes this node only
	r.broadcast.send(request)
	select {
	case <-r.launchers.exited:
	case <-time.After(timeout.Launchers - time.Since(began)):
		r.Hub.Report(fmt.Sprintf("some loggers had not ended after %v; jobsum can summarise what they wrote", timeout.Launchers))
		r.launchers.kill()
		how = killed
	}
	r.Hub.Report(r.launchers.warnings.lines()...)
	result := make(chan []string, 1)
	if !timeout.Run(timeout.RelayEnd-time.Since(began), func() { result <- r.result(how) }) {
		if how != killed {
			r.Hub.Report("gave up waiting for " + r.job.Dir)
		}
		return nil
	}
	return <-result
}

func (r *Relay) result(how launchersEnd) []string {
	job, err := finalize.Open(r.job.Dir, r.job.JobID)
	if err != nil {
		r.Hub.Report(fmt.Sprintf("cannot read the result: %v", err))
		return nil
	}
	if how == early {
		job = job.Await(nil, time.Time{}, time.Now().Add(timeout.Orphans))
	}
	unfinished := job.Unfinished()
	over := unfinished == nil
	if over || how == onRequest { // else a logger may still have to read it
		r.broadcast.removeFile()
	}
	merged, err := job.Merged()
	if err != nil && (over || how == killed) && !r.Plan.NoMerge { // the first node's logger has died
		merged, err = job.Merge()
	}
	if err != nil {
		return nil
	}
	// If jobsum wrote the summary, the unfinished loggers may be a site's, which rightly go on.
	if !over && how != killed && merged.MergedFrom == "summaries" {
		r.Hub.Report(fmt.Sprintf("the logger did not finish on %s; jobsum can summarise what it wrote", human.List(unfinished)))
	}
	return job.Headline(merged)
}
