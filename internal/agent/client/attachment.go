package client

import (
	"os"
	"sync"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/wrap"
	"github.com/jobmon/jobmon/internal/collect/sampler"
)

// attachment is a wrapped command's hold on a logger.
type attachment struct {
	client *Client
	plan   *config.Plan
	last   chan control.Reply

	mu      sync.Mutex
	link    *link // nil if there is no logger
	leaving *control.Request
}

func wrapperRoot() *sampler.Root {
	parent, helpers := wrap.Processes()
	return &sampler.Root{PID: parent, Helpers: helpers}
}

func (a *attachment) connect() (*link, error) {
	return a.client.connect(a.plan, control.Request{Op: control.Attach, Root: wrapperRoot()})
}

func (a *attachment) attach() {
	var err error
	if a.link, err = a.connect(); err != nil {
		a.client.Warn("not measuring: %v", err)
	}
}

// reopen takes over the connection that an earlier process made.
func (a *attachment) reopen(socket *os.File, spawned bool) {
	conn, err := control.FromFile(socket)
	if err != nil {
		a.client.Warn("cannot reach the logger: %v", err)
		return
	}
	a.link = &link{Conn: conn, spawned: spawned}
	a.send(control.Request{Op: control.Follow, Root: wrapperRoot()}) // so that this process is not measured
}

// listen starts reading the logger's replies.
func (a *attachment) listen() {
	if l := a.link; l != nil {
		a.last = make(chan control.Reply, 1)
		go func() { a.last <- a.awaitLastReply(l) }()
	}
}

// awaitLastReply also replaces a logger that is lost. One that another command
// started lives in that command's step, and Slurm kills it with the step.
func (a *attachment) awaitLastReply(l *link) control.Reply {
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
		if l, err = a.connect(); err != nil {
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
		_ = a.link.Send(request) // awaitLastReply notices a logger that has gone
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

// save has the logger write what it has, because KILL may follow a TERM.
func (a *attachment) save() { a.send(control.Request{Op: control.Save}) }
