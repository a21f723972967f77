package client

import (
	"errors"
	"os"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/daemon"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// Start begins a region of a script, and returns once it is being measured.
func (c *Client) Start() {
	p := c.planFor(config.Local, script)
	request := control.Request{Op: control.Start, Root: &sampler.Root{PID: p.TreePID, Counted: true}}
	if p.Job.ID != "" && p.Job.Task == nil {
		request.Caller = os.Getppid()
	}
	l, err := c.connect(p, request)
	if err != nil {
		c.Warn("not measuring: %v", err)
		return
	}
	l.Close()
}

// Stop ends the latest region. status may be nil.
func (c *Client) Stop(status *int) {
	p, _ := c.detect(config.Local) // the node list is not needed
	request := control.Request{Op: control.Stop, Exit: new(schema.ExitOf(status)), JobID: p.Overrides.JobID}
	c.finish(func() {
		for _, address := range c.discover(p) {
			if reply, taken := c.ask(address, request, 0); taken {
				c.printResult(p, reply, opt.Value(status) != 0)
				return
			}
		}
		c.Warn("nothing to stop: no jobmon start is in force here, or its logger was killed")
	})
}

// Mark names the phase that begins now, for each of the job's loggers.
func (c *Client) Mark(name string) {
	p, _ := c.detect(config.Local) // the node list is not needed
	request := control.Request{Op: control.Mark, Name: name, T: sampler.UnixSeconds(time.Now()), JobID: p.Overrides.JobID}
	if task := p.Job.Task; task != nil {
		request.Launch, request.Rank = task.Launch, task.Rank
	}
	marked := false
	for _, address := range c.discover(p) {
		_, taken := c.ask(address, request, timeout.Mark)
		marked = marked || taken
	}
	if !marked {
		c.Warn("the mark %q is lost: nothing is measuring here; use it after jobmon start or inside jobmon run", name)
	}
}

// Node runs a logger in the foreground, and returns the exit status.
func (c *Client) Node() int {
	p := c.planFor(config.ByHand, func(*config.Plan) int { return os.Getppid() })
	if daemon.Run(p, c.Env) != nil {
		return 1
	}
	return c.Status()
}

// ask reports whether the listener at address, if it is root's or this user's, took the request.
func (c *Client) ask(address control.Address, request control.Request, limit time.Duration) (control.Reply, bool) {
	conn, err := control.Dial(address, os.Getuid())
	if err != nil {
		return control.Reply{}, false // it has just ended, or is someone else's
	}
	defer conn.Close()
	reply, err := conn.Call(request, limit)
	if errors.Is(err, control.ErrNoAnswer) {
		c.Warn("the logger gave %v", err)
		return reply, true
	}
	return reply, err == nil && !reply.Declined
}
