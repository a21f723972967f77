package client

import (
	"cmp"
	"os"
	"path/filepath"
	"sync"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/wrap"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/schema"
)

// Run measures the job while a command runs, and returns the exit status.
func (c *Client) Run(argv []string) int {
	wrapper, a := wrap.New(known.Of(c.Env).Traits().SignalsSession), &attachment{}
	c.Guard(func() {
		p := c.planFor(config.Local, func(*config.Plan) int { return os.Getpid() })
		p.Wrapped = true
		if p.Job.ID == "" {
			p.Job.Identity.JobName = cmp.Or(p.Job.Identity.JobName, filepath.Base(argv[0]))
		}
		a = c.attach(p, &sampler.Root{PID: os.Getpid(), Helpers: wrapper.Helpers()})
	})
	if c.Status() != 0 {
		c.finish(func() { a.leave(control.Request{}) })
		c.say("not running the command, because of --strict")
		return c.Status()
	}
	outcome := wrapper.Run(argv, func() { a.send(control.Request{Op: control.Save}) })
	if outcome.Err != nil {
		c.say(outcome.Err.Error())
		c.Quiet = true
	}
	c.finish(func() {
		c.printResult(a.plan, a.leave(control.Request{Exit: new(schema.ExitOf(&outcome.Status)), PeakRSS: outcome.PeakRSS}))
	})
	outcome.PassOnInterrupt()
	return cmp.Or(outcome.Status, c.Status())
}

// attachment is a wrapped command's hold on a logger.
type attachment struct {
	client *Client
	plan   *config.Plan
	last   chan control.Reply

	mu      sync.Mutex
	link    *link // nil if there is no logger
	leaving *control.Request
}

func (c *Client) attach(p *config.Plan, root *sampler.Root) *attachment {
	a := &attachment{client: c, plan: p, last: make(chan control.Reply, 1)}
	request := control.Request{Op: control.Attach, Root: root}
	var err error
	if a.link, err = c.connect(p, request); err != nil {
		c.Warn("not measuring: %v", err)
		return a
	}
	go func(l *link) { a.last <- a.hold(l, request) }(a.link)
	return a
}

// hold waits for the logger's last reply. A logger that another command started
// lives in that one's step, and Slurm kills it with that step; this command
// then starts its own.
func (a *attachment) hold(l *link, request control.Request) control.Reply {
	for {
		var reply control.Reply
		err := l.Receive(&reply, 0)
		if err == nil && reply.Holding {
			a.client.warnAll(reply.Problems)
			continue
		}
		l.Close()
		a.mu.Lock()
		leaving := a.leaving != nil
		a.mu.Unlock()
		if err != nil && (leaving || l.spawned) {
			return control.Reply{Problems: []string{"the logger was killed; jobsum can summarise what it wrote"}}
		}
		if leaving || l.spawned || reply.Final {
			return reply
		}
		if l, err = a.client.connect(a.plan, request); err != nil {
			return control.Reply{Problems: []string{"measuring stopped early: " + err.Error()}}
		}
		a.mu.Lock()
		if a.link = l; a.leaving != nil {
			_ = l.Send(*a.leaving) // a failure is noticed above
		}
		a.mu.Unlock()
	}
}

func (a *attachment) send(request control.Request) (hasLogger bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if request.Op == control.Leave {
		a.leaving = &request
	}
	if a.link != nil {
		_ = a.link.Send(request) // hold notices a logger that has gone
	}
	return a.link != nil
}

func (a *attachment) leave(request control.Request) control.Reply {
	request.Op = control.Leave
	if !a.send(request) {
		return control.Reply{}
	}
	return <-a.last
}
