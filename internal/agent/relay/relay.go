// Package relay owns a job's other nodes: starting a logger on each through the
// scheduler, and passing marks and the end on to them. The relay is one process
// beside the job script; [Obey] is its other end, in each logger.
package relay

import (
	"fmt"
	"os"
	"path/filepath"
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

// Relay stands in for the loggers of all nodes, for a hub.
type Relay struct {
	Hub  *lifecycle.Hub
	Plan config.Plan
	Env  scheduler.Env

	job    finalize.Job
	orders *orders
	fleet  *fleet
	// orphaned is true if the launchers ended before they were told to. Their
	// loggers may live on: qdel kills pbs_tmrsh and not its task.
	orphaned bool
	// abandoned is true if they were killed for not ending.
	abandoned bool
}

// Run starts the loggers, obeys the hub until it ends, and returns the result.
// If they cannot be started, it measures this node by itself.
func (r *Relay) Run() []string {
	alone := &logger.Logger{Hub: r.Hub, Env: r.Env, Owner: os.Getuid(), Booked: true}
	late := logger.Late(r.Plan.Dir, timeout.LoggerStart)
	impatience := time.AfterFunc(timeout.LoggerStart, func() { r.Hub.Late(late) })
	unanswered := r.Plan.Book(r.Env)
	err := r.publish()
	if impatience.Stop(); err != nil {
		r.Hub.Report(logger.Unwritable(err))
		r.Hub.Ready("")
		alone.Idle()
		return nil
	}
	if unanswered != nil {
		r.Hub.Report(logger.Unanswered(unanswered))
	}
	if err := r.launch(); err != nil {
		r.orders.remove()
		return r.fallBack(alone, err)
	}
	if r.Plan.Traits().TerminatesTasks {
		r.Hub.IgnoreScripts() // the scheduler tells the loggers itself, and the launchers end with them
	}
	r.Hub.Ready(r.job.ManifestPath())
	return r.passOn()
}

func (r *Relay) publish() error {
	dir, err := logger.MakeDir(&r.Plan)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, manifest.Name(r.Plan.Job.Identity.JobID))
	if sites, err := os.Stat(path); err == nil {
		defer func() { _ = os.Chmod(path, sites.Mode()) }() // the script's umask must not hide a site's manifest
	}
	if err = logger.Publish(&r.Plan, dir); err != nil {
		return err
	}
	if r.job, err = finalize.Open(dir, r.Plan.Job.Identity.JobID); err != nil {
		return err
	}
	if r.orders, err = createOrders(r.job); err != nil {
		return logger.CannotWrite(dir, err)
	}
	return nil
}

// launch fails only if no node at all has started.
func (r *Relay) launch() (err error) {
	roll := newRoll(r.job)
	if r.fleet, err = launchFleet(r.launchedPlan(), &r.Plan.Job, r.Env); err != nil {
		return err
	}
	r.orders.live = r.fleet.inputs
	absent := roll.call(r.fleet, timeout.Launch)
	if len(absent) == 0 {
		return nil
	}
	why := r.fleet.complaint()
	if len(absent) < len(r.job.Files) {
		r.Hub.Report(fmt.Sprintf("no logger has started on %s: %s", human.List(absent), why))
		return nil
	}
	r.fleet.kill()
	return fmt.Errorf("%s", why)
}

// launchedPlan leaves out the node list, which the loggers find in the
// manifest: as an argument it could be too long.
func (r *Relay) launchedPlan() config.Plan {
	p := r.Plan
	p.Role, p.Dir, p.TreePID = config.Launched, r.job.Dir, 0
	p.Job.Nodes, p.Job.NodeName, p.Job.NodeIndex, p.Job.Elsewhere = nil, "", nil, false
	p.Launch = &config.Launch{Orders: r.orders.path, RelayHost: p.Host, RelayPID: os.Getpid(), Umask: umask()}
	if p.Endpoints.Scrape.HasSecret() || p.Endpoints.DCGM.HasSecret() {
		p.Endpoints, p.Launch.Withheld = wire.Endpoints{}, true
	}
	return p
}

func (r *Relay) fallBack(alone *logger.Logger, why error) []string {
	if r.Plan.Job.Rank(r.Plan.Host) < 0 && r.Plan.Job.Elsewhere {
		r.Hub.Report(fmt.Sprintf("not measuring: no logger could be started: %v", why))
		r.Hub.Ready("")
		alone.Idle()
		return nil
	}
	r.Hub.Report(fmt.Sprintf("measuring %s only, as loggers could not be started on the job's nodes: %v", r.Plan.Host, why))
	alone.Plan = r.Plan
	alone.Plan.Role = config.Local
	return alone.Run()
}

func (r *Relay) passOn() []string {
	for gone := r.fleet.gone; ; {
		select {
		case <-gone:
			gone, r.orphaned = nil, true
			go func() {
				r.job.Await(nil, time.Time{}, time.Now().Add(r.Plan.Grace()+timeout.OrphansAfterGrace))
				r.Hub.Quit()
			}()
		case order := <-r.Hub.Orders():
			switch order.Op {
			case control.Mark, control.Term:
				r.orders.send(order.Request)
			case control.Follow:
				if w := order.Probe; w != nil && (w.Scrape != "" || w.DCGM != "") { // the mask is this node's alone
					r.orders.send(control.Request{Op: control.Follow, Probe: &wire.Wishes{Endpoints: w.Endpoints}})
				}
			case control.End:
				return r.end(order.Request)
			}
			order.Acknowledge()
		}
	}
}

// end waits for the slowest node, and no longer.
func (r *Relay) end(order control.Request) []string {
	began := time.Now()
	order.PeakRSS = 0 // it is of this node's processes alone
	r.orders.send(order)
	select {
	case <-r.fleet.gone:
	case <-time.After(timeout.Launchers - time.Since(began)):
		r.Hub.Report(fmt.Sprintf("some loggers had not ended after %v; jobsum can summarise what they wrote", timeout.Launchers))
		r.fleet.kill()
		r.abandoned = true
	}
	r.Hub.Report(r.fleet.troubles.all()...)
	result := make(chan []string, 1)
	if !timeout.Run(timeout.RelayEnd-time.Since(began), func() { result <- r.result() }) {
		if !r.abandoned {
			r.Hub.Report(fmt.Sprintf("gave up waiting for %s", r.job.Dir))
		}
		return nil
	}
	return <-result
}

func (r *Relay) result() []string {
	job, err := finalize.Open(r.job.Dir, r.job.JobID)
	if err != nil {
		r.Hub.Report(fmt.Sprintf("cannot tell the result: %v", err))
		return nil
	}
	if r.orphaned {
		job = job.Await(nil, time.Time{}, time.Now().Add(timeout.Orphans))
	}
	unfinished := job.Unfinished()
	over := unfinished == nil
	if over || !r.orphaned && !r.abandoned { // else a logger may have yet to read them
		r.orders.remove()
	}
	merged, err := job.Merged()
	if err != nil && (over || r.abandoned) && !r.Plan.NoMerge { // the first node's logger has died
		merged, err = job.Merge()
	}
	if err != nil {
		return nil
	}
	// Beside a summary of jobsum's, those that have not finished may be a site's.
	if !over && !r.abandoned && merged.MergedFrom == "summaries" {
		r.Hub.Report(fmt.Sprintf("the logger did not finish on %s; jobsum can summarise what it wrote", human.List(unfinished)))
	}
	return job.Headline(merged)
}
