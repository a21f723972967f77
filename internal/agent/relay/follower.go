package relay

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/ndjson"
	"github.com/jobmon/jobmon/schema"
)

const (
	pollEvery          = time.Second
	pollEveryAfterTerm = 200 * time.Millisecond
)

// Follower passes a relay's requests to a launched logger's hub.
type Follower struct {
	hub        *lifecycle.Hub
	plan       *config.Plan
	marks      atomic.Int64 // how many came from the input, and must be skipped in the file
	terminated atomic.Bool
	watching   sync.Once
}

// Follow reads the relay's requests from input while that lasts, and then from the file.
func Follow(h *lifecycle.Hub, p *config.Plan, input io.Reader) *Follower {
	f := &Follower{hub: h, plan: p}
	go func() {
		_, _ = readRequests(input, ndjson.Position{}, func(request control.Request) {
			if f.handle(request); request.Op == control.Mark {
				f.marks.Add(1)
			}
		})
		f.watching.Do(func() { go f.watchFile(pollEvery) })
	}()
	return f
}

// Terminate handles the scheduler's TERM. Slurm sends a step the same when the
// job script simply ends, but by then it has killed the relay. So the node that
// finds the relay alive knows that the job was cancelled, and tells the others.
func (f *Follower) Terminate() {
	launch := f.plan.Launch
	relay, err := procfs.FS("").Stat(launch.RelayPID)
	relayLives := !f.plan.Attached && launch.RelayHost == f.plan.Host && err == nil && !relay.Zombie
	var exit *schema.Exit
	if relayLives || f.plan.Wrapped || !f.plan.Traits().TerminatesTasks {
		exit = new(scheduler.Terminated())
	}
	f.terminated.Store(true)
	f.hub.Terminate(exit)
	if relayLives {
		(&broadcast{path: launch.Orders}).send(control.Request{Op: control.Term})
	}
	f.watching.Do(func() { go f.watchFile(pollEveryAfterTerm) })
}

// RemoveFile removes the relay's file. It is for the node that ends last.
func (f *Follower) RemoveFile() { (&broadcast{path: f.plan.Launch.Orders}).removeFile() }

func (f *Follower) handle(request control.Request) {
	switch request.Op {
	case control.Mark:
		f.hub.Mark(request)
	case control.Follow:
		f.hub.Queue(control.Request{Op: control.Follow, Probe: request.Probe})
	case control.Term:
		f.terminated.Store(true)
		f.hub.Terminate(new(scheduler.Terminated()))
	case control.End:
		f.hub.End(request.Exit)
	}
}

// watchFile looks the file up each time once the job is ending, when its removal is news too.
// A launcher's input ends only then.
func (f *Follower) watchFile(every time.Duration) {
	file := orders{path: f.plan.Launch.Orders}
	for seen := false; ; time.Sleep(every) {
		err := file.read(f.plan.Traits().ForwardsInput || f.terminated.Load(), func(request control.Request) {
			if request.Op != control.Mark || f.marks.Add(-1) < 0 {
				f.handle(request)
			}
		})
		if seen && errors.Is(err, fs.ErrNotExist) {
			f.hub.End(nil) // the job has been merged without this node
			return
		}
		seen = seen || err == nil
	}
}

// readRequests returns no error at the end of r.
func readRequests(r io.Reader, from ndjson.Position, handle func(control.Request)) (ndjson.Position, error) {
	lines := ndjson.NewScanner(r, from)
	for {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) || line.Torn {
			return lines.Position(), nil
		}
		if err != nil {
			return lines.Position(), err
		}
		var request control.Request
		if json.Unmarshal(line.Text, &request) == nil {
			handle(request)
		}
	}
}
