// Package logger owns one node's log: when samples are taken, and how they,
// the node summary and the node's entry in the manifest reach the disk.
//
// Sampling never waits for the file system. One goroutine samples and folds;
// another prepares the output and then writes it, behind a bounded buffer.
package logger

import (
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// Logger measures one job on this node for a hub.
type Logger struct {
	Hub  *lifecycle.Hub
	Plan config.Plan
	Env  scheduler.Env
	// Owner is the job's user.
	Owner int
	// Booked is true if the scheduler is not to be asked again.
	Booked bool
	// DropRoot, if not nil, is called before the output directory is touched.
	DropRoot func() error
	// Guard is nil but for a site's logger.
	Guard *probe.Guard
}

// Run obeys the hub until it ends, and returns the result for the user.
func (l *Logger) Run() []string {
	for {
		host, result := l.record()
		if host == nil {
			return result
		}
		if result, ended := l.visit(host); ended {
			return result
		}
	}
}

// visit is for a log that another logger writes already, a site's or a user's.
// It holds on to that one instead, and reports false if that one ends first.
func (l *Logger) visit(host *control.Conn) (result []string, ended bool) {
	defer host.Close()
	for _, root := range l.Hub.Roots() {
		_ = host.Send(control.Request{Op: control.Follow, Root: &root}) // a host that has gone is noticed below
	}
	last := make(chan control.Reply, 1)
	go func() {
		var reply control.Reply
		_ = host.Receive(&reply, 0) // an empty reply stands for a host that died
		last <- reply
	}()
	for {
		select {
		case reply := <-last:
			l.Hub.Report(reply.Problems...)
			if reply.Final {
				l.Hub.Quit()
				l.Idle()
			}
			return reply.Result, reply.Final
		case order := <-l.Hub.Orders():
			if order.Op == control.End {
				order.Op = control.Leave
			}
			_ = host.Send(order.Request) // likewise
			order.Acknowledge()
			switch order.Op {
			case control.Term:
				l.Hub.Quit()
			case control.Leave:
				var reply control.Reply
				select {
				case reply = <-last:
				case <-time.After(endsWithin(&l.Plan)):
				}
				l.Hub.Report(reply.Problems...)
				return reply.Result, true
			}
		}
	}
}

// Idle takes orders, with nothing to do for them, until the last.
func (l *Logger) Idle() {
	for order := range l.Hub.Orders() {
		order.Acknowledge()
		switch order.Op {
		case control.Term:
			l.Hub.Quit()
		case control.End:
			return
		}
	}
}
