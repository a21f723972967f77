package client

import (
	"errors"
	"os"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/daemon"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

// Prolog starts a site's logger. It reads no file of the job's, and waits for nothing.
func (c *Client) Prolog(call scheduler.Hook) {
	p, hook, err := c.sitePlan(call)
	if err == nil {
		c.DefaultDir(hook.WorkDir) // a prologue's own directory is no place for a user's files
		p.Dir = c.Settings.Dir
		err = checkSitePlan(p)
	}
	if err != nil {
		c.Warn("not measuring: %v", err)
		return
	}
	if hook.NodeListErr != nil {
		c.Warn("%v; each node will add itself to the manifest", hook.NodeListErr)
	}
	if s, ok := p.Scheduler().(scheduler.InJob); ok {
		if err := s.LeaveJob(p.Sysroot); err != nil {
			c.Warn("%v; the logger may be killed before it writes a summary", err)
		}
	}
	address := daemon.Address(p, control.Logger)
	listener, err := control.Listen(address)
	if errors.Is(err, control.ErrInUse) {
		conn, dialErr := control.Dial(address, os.Getuid())
		if dialErr == nil {
			conn.Close()
			return // the prologue has run already
		}
		// Another user holds the address. The epilogue finds any address of the job.
		listener, err = control.Listen(control.For(p.Job.Scope(), control.Logger, time.Now().String()))
	}
	if err == nil {
		_, err = daemon.Spawn(p, listener, c.Env)
	}
	if err != nil {
		c.Warn("not measuring: cannot start a logger: %v", err)
	}
}

// sitePlan returns the plan for the job that a prologue or an epilogue was called for.
func (c *Client) sitePlan(call scheduler.Hook) (*config.Plan, scheduler.HookJob, error) {
	p := &config.Plan{Role: config.Site, Settings: c.Settings, Host: config.Hostname(c.Settings.Sysroot)}
	call.Process = c.process(p)
	hook, found := known.ReadHook(call)
	if !found {
		return nil, hook, errors.New("there is no job: neither the arguments nor the environment name one")
	}
	p.Job, p.Owner = hook.Job, &hook.Owner
	p.Job.Apply(p.Overrides)
	return p, hook, nil
}

func checkSitePlan(p *config.Plan) error {
	switch {
	case p.Dir == "":
		return errors.New("give the output directory with --dir")
	case p.Owner.User == "" && p.Owner.UID == nil:
		return errors.New("the job's user is unknown: neither the arguments nor the environment name one")
	}
	return nil
}

// Epilog ends the job's loggers on this node, and waits for them.
func (c *Client) Epilog(call scheduler.Hook) {
	p, hook, err := c.sitePlan(call)
	if err != nil {
		c.Warn("%v", err)
		return
	}
	request := control.Request{Op: control.End, Host: config.Hostname(""), Attempt: p.Job.Lineage.Attempt, Exit: &hook.Exit, Doubtful: hook.Doubtful}
	request.WalltimeUsedSec = hook.WalltimeUsedSec
	// Only root's listeners are spoken to: a user's could keep the node waiting.
	for _, address := range c.discover(p) {
		reply, _ := c.ask(address, request, timeout.Epilog)
		if reply.Declined {
			exit, err := p.Scheduler().AskExit(&p.Job, c.Env)
			if err != nil {
				c.Warn("cannot tell a cancelled job from a completed one: %v", err)
			} else if exit.ExitStatus != nil {
				request.Exit = &exit
			}
			request.Doubtful = false
			reply, _ = c.ask(address, request, timeout.Epilog)
		}
		c.warnAll(reply.Problems)
	}
}
