// Package logger samples one node, and writes its log, its summary and its entry
// in the manifest.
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
	// Booked is true if the scheduler has been asked already.
	Booked bool
	// DropRoot, if not nil, is called before the output directory is touched.
	DropRoot func() error
	// Guard is set only for a site's logger.
	Guard *probe.Guard
}

// Run serves the hub until it ends, and returns the result for the user.
func (l *Logger) Run() []string {
	for {
		writer, result := l.record()
		if writer == nil {
			return result
		}
		if result, ended := l.forward(writer); ended {
			return result
		}
	}
}

// forward attaches to the logger that already writes this node's log, and passes
// requests on to it. It reports false if that logger ends while the job goes on.
func (l *Logger) forward(writer *control.Conn) (result []string, ended bool) {
	defer writer.Close()
	for _, root := range l.Hub.Roots() {
		_ = writer.Send(control.Request{Op: control.Follow, Root: &root}) // a writer that has gone is noticed below
	}
	last := make(chan control.Reply, 1)
	go func() {
		var reply control.Reply
		_ = writer.Receive(&reply, 0) // an empty reply stands for a writer that died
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
		case request := <-l.Hub.Requests():
			if request.Op == control.End {
				request.Op = control.Leave
			}
			_ = writer.Send(request.Request) // likewise noticed below
			request.Done()
			switch request.Op {
			case control.Term:
				l.Hub.Quit()
			case control.Leave:
				var reply control.Reply
				select {
				case reply = <-last:
				case <-time.After(endTimeout(&l.Plan)):
				}
				l.Hub.Report(reply.Problems...)
				return reply.Result, true
			}
		}
	}
}

// Idle acknowledges requests without measuring, until End.
func (l *Logger) Idle() {
	for request := range l.Hub.Requests() {
		request.Done()
		switch request.Op {
		case control.Term:
			l.Hub.Quit()
		case control.End:
			return
		}
	}
}
