package relay

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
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
	pollEvery         = time.Second
	pollEveryAtTheEnd = 200 * time.Millisecond
)

// Follower is a launched logger's end of the relay.
type Follower struct {
	hub      *lifecycle.Hub
	plan     *config.Plan
	marks    atomic.Int64 // taken from the input, and so to be passed over in the file
	watching sync.Once
}

// Obey passes the relay's orders on to h: from input while that lasts, and
// then from the file.
func Obey(h *lifecycle.Hub, p *config.Plan, input io.Reader) *Follower {
	f := &Follower{hub: h, plan: p}
	go func() {
		readOrders(input, ndjson.Position{}, func(order control.Request) {
			if f.obey(order); order.Op == control.Mark {
				f.marks.Add(1)
			}
		})
		f.watching.Do(func() { go f.watchFile(pollEvery) })
	}()
	return f
}

// Terminate is for the scheduler's TERM. Slurm sends a step the same when the
// job script simply ends, but by then it has killed the relay. So the node that
// finds the relay alive knows that the job was cancelled, and tells the others.
func (f *Follower) Terminate() {
	launch := f.plan.Launch
	relay, err := procfs.FS("").Stat(launch.RelayPID)
	relayLives := launch.RelayHost == f.plan.Host && err == nil && !relay.Zombie
	var exit *schema.Exit
	if relayLives || f.plan.Wrapped || !f.plan.Traits().TerminatesTasks {
		exit = new(scheduler.Terminated())
	}
	f.hub.Terminate(exit)
	if relayLives {
		(&orders{path: launch.Orders}).send(control.Request{Op: control.Term})
	}
	f.watching.Do(func() { go f.watchFile(pollEveryAtTheEnd) })
}

// Tidy removes the file of orders. It is for the node that ends last.
func (f *Follower) Tidy() { (&orders{path: f.plan.Launch.Orders}).remove() }

func (f *Follower) obey(order control.Request) {
	switch order.Op {
	case control.Mark:
		f.hub.Mark(order)
	case control.Follow:
		f.hub.Wish(order)
	case control.Term:
		f.hub.Terminate(new(scheduler.Terminated()))
	case control.End:
		f.hub.End(order.Exit)
	}
}

// watchFile opens the file anew each time, which is what makes NFS look again.
func (f *Follower) watchFile(every time.Duration) {
	var position ndjson.Position
	for seen := false; ; time.Sleep(every) {
		file, err := os.Open(f.plan.Launch.Orders)
		if seen && errors.Is(err, fs.ErrNotExist) {
			f.hub.End(nil) // the job has been merged without this node
			return
		}
		if err != nil {
			continue
		}
		if _, err := file.Seek(position.Offset, io.SeekStart); err == nil {
			position = readOrders(file, position, func(order control.Request) {
				if order.Op != control.Mark || f.marks.Add(-1) < 0 {
					f.obey(order)
				}
			})
		}
		_ = file.Close() // it was only read
		seen = true
	}
}

func readOrders(r io.Reader, from ndjson.Position, obey func(control.Request)) ndjson.Position {
	lines := ndjson.NewScanner(r, from)
	for {
		line, err := lines.Next()
		if err != nil || line.Torn {
			return lines.Position()
		}
		var order control.Request
		if json.Unmarshal(line.Text, &order) == nil {
			obey(order)
		}
	}
}
