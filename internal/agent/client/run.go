package client

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/wrap"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/schema"
)

// savedRun passes from the process that starts "jobmon run" to the one that finishes it.
type savedRun struct {
	Plan                   *config.Plan
	Quiet, Strict, Spawned bool
}

// Run starts measuring, and has the command run. Under a supervisor it returns
// before the command starts, and [Resume] does the rest.
func (c *Client) Run(argv []string) int {
	a := &attachment{client: c}
	c.Guard(func() {
		a.plan = c.planFor(config.Local, func(*config.Plan) int { return wrapperRoot().PID })
		a.plan.Wrapped = true
		if job := &a.plan.Job; job.ID == "" {
			job.Identity.JobName = cmp.Or(job.Identity.JobName, filepath.Base(argv[0]))
		}
		a.attach()
	})
	path, err := wrap.Find(argv[0])
	if c.Status() == 0 && err == nil && wrap.IsSupervised() {
		c.handOver(a, path, argv)
		return 0
	}
	a.listen()
	switch {
	case c.Status() != 0:
		c.finish(func() { a.leave(control.Request{}) })
		c.say("not running the command, because of --strict")
		return c.Status()
	case err != nil:
		return c.endRun(a, wrap.NotRun(argv[0], err))
	}
	return c.endRun(a, wrap.RunDirectly(path, argv, a.save))
}

func (c *Client) handOver(a *attachment, path string, argv []string) {
	saved := &savedRun{Plan: a.plan, Quiet: c.Quiet, Strict: c.Strict}
	job := wrap.Job{
		Path: path, Argv: argv, SignalsSession: known.Of(c.Env).Traits().SignalsSession,
		OnTerm: control.Request{Op: control.Save}, State: saved,
	}
	if a.link != nil {
		job.Hold, saved.Spawned = a.link, a.link.spawned
	}
	if err := wrap.HandOver(job); err != nil {
		c.Warn("not measuring: %v", err)
	}
}

// Resume finishes "jobmon run", and returns the exit status. The supervisor
// starts it when the command has ended, or earlier if the logger needs an answer.
func Resume(env scheduler.Env) int {
	var saved savedRun
	hold := wrap.Resume(&saved)
	c := &Client{Env: env, Stderr: os.Stderr, Quiet: saved.Quiet, Strict: saved.Strict}
	a := &attachment{client: c, plan: saved.Plan}
	if hold != nil {
		c.Guard(func() { a.reopen(hold, saved.Spawned) })
	}
	a.listen()
	defer wrap.PassOnInterrupt()
	return c.endRun(a, wrap.Await(a.save))
}

func (c *Client) endRun(a *attachment, outcome wrap.Outcome) int {
	if outcome.Err != nil {
		c.say(outcome.Err.Error())
		c.Quiet = true
	}
	c.finish(func() {
		c.printResult(a.plan, a.leave(control.Request{Exit: new(schema.ExitOf(&outcome.Status)), PeakRSS: outcome.PeakRSS}), outcome.Status != 0)
	})
	return cmp.Or(outcome.Status, c.Status())
}
