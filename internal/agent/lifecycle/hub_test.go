package lifecycle

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/tests/rig"
)

// served is a hub on a real socket, in the job's second attempt.
type served struct {
	*Hub
	t       *testing.T
	address control.Address
}

func serve(t *testing.T, role config.Role) served {
	p := &config.Plan{Role: role}
	p.Job.Lineage.Attempt = 2
	s := served{New(p, os.Getuid()), t, control.For(fmt.Sprint(t.Name(), os.Getpid()), control.Logger)}
	listener, err := control.Listen(s.address)
	rig.Must(t, err)
	s.Serve(listener)
	t.Cleanup(func() { s.Close(nil) })
	return s
}

// run is a backend that measures nothing. Its result is the reason that it was given for the end.
func (s served) run() served {
	s.Started("manifest")
	go func() {
		for request := range s.Requests() {
			if request.Done(); request.Op == control.End {
				s.Close([]string{request.Exit.ExitReason})
				return
			}
		}
	}()
	return s
}

func (s served) call(request control.Request) (*control.Conn, control.Reply) {
	conn, err := control.Dial(s.address, os.Getuid())
	rig.Must(s.t, err)
	s.t.Cleanup(conn.Close)
	return conn, s.callOn(conn, request)
}

func (s served) callOn(conn *control.Conn, request control.Request) control.Reply {
	reply, err := conn.Call(request, time.Minute)
	rig.Must(s.t, err)
	return reply
}

func (s served) wantEnd(reply control.Reply, exit schema.Exit, final bool) {
	s.t.Helper()
	if !reply.Ended || reply.Final != final || !slices.Equal(reply.Result, []string{exit.ExitReason}) {
		s.t.Errorf("got %+v, want the end %q with Final %v", reply, exit.ExitReason, final)
	}
}

func status(n int) *schema.Exit { return new(schema.ExitOf(&n)) }

func attach() control.Request { return control.Request{Op: control.Attach} }

func TestTheLastToLeaveGetsTheFirstFailure(t *testing.T) {
	s := serve(t, config.Local).run()
	var conns []*control.Conn
	for range 4 {
		conn, _ := s.call(attach())
		conns = append(conns, conn)
	}
	for i, n := range []int{0, 3, 4} {
		if reply := s.callOn(conns[i], control.Request{Op: control.Leave, Exit: status(n)}); reply.Ended {
			t.Fatalf("the hub ended with %d holds left", 3-i)
		}
	}
	s.wantEnd(s.callOn(conns[3], control.Request{Op: control.Leave, Exit: status(0)}), *status(3), false)
}

func TestARegionEndsWithItsScript(t *testing.T) {
	s, script := serve(t, config.Local).run(), exec.Command("cat")
	input, err := script.StdinPipe()
	rig.Must(t, errors.Join(err, script.Start()))
	if _, reply := s.call(control.Request{Op: control.Start, Root: &sampler.Root{PID: script.Process.Pid}}); reply.Manifest != "manifest" || len(s.Roots()) != 1 {
		t.Fatalf("got %+v, with the roots %v", reply, s.Roots())
	}
	rig.Must(t, errors.Join(input.Close(), script.Wait()))
	rig.Eventually(t, "the end", func() bool { return s.ctx.Err() != nil })
}

func TestAnEpilogue(t *testing.T) {
	doubtful := control.Request{Op: control.End, Host: config.Hostname(""), Attempt: 2, Exit: status(0), Doubtful: true}
	t.Run("of the first node must confirm a doubtful status", func(t *testing.T) {
		s := serve(t, config.Site).run()
		s.RequireStatus()
		if _, reply := s.call(doubtful); !reply.Declined {
			t.Fatalf("got %+v", reply)
		}
		_, reply := s.call(control.Request{Op: control.End, Host: doubtful.Host, Exit: status(143)})
		s.wantEnd(reply, *status(143), true)
	})
	t.Run("ends only its own node's logger", func(t *testing.T) {
		s := serve(t, config.Site).run()
		s.call(control.Request{Op: control.End, Host: "another", Exit: status(1)})
		_, reply := s.call(doubtful)
		s.wantEnd(reply, *status(0), true)
	})
	t.Run("of a later attempt means a requeue", func(t *testing.T) {
		s, later := serve(t, config.Site).run(), doubtful
		s.RequireStatus()
		later.Attempt++
		_, reply := s.call(later)
		s.wantEnd(reply, scheduler.Requeued(), true)
	})
}

func TestClientsDoNotWaitForABackendThatIsLate(t *testing.T) {
	s := serve(t, config.Local)
	s.Late("it is late")
	if _, reply := s.call(attach()); !reply.Holding || !slices.Equal(reply.Problems, []string{"it is late"}) || (<-s.Requests()).Op != control.Follow {
		t.Errorf("got %+v", reply)
	}
	s.Fail(errors.New("no directory"))
	if hasFailed, ok := s.AwaitStart(); !hasFailed || !ok || len(s.TakeProblems()) != 1 {
		t.Error("the failure was not passed on")
	}
}

func TestAnEndingHubTakesNoHold(t *testing.T) {
	h := New(&config.Plan{Role: config.Site}, 0)
	h.End(nil)
	h.End(status(1))
	if held, _ := h.admit(attach()); held != nil || len(h.requests) != 1 {
		t.Errorf("it admitted %v, and queued %d requests", held, len(h.requests))
	}
}

func TestAnUnknownRequestIsDeclined(t *testing.T) {
	if _, reply := serve(t, config.Site).run().call(control.Request{Op: "of a later release"}); !reply.Declined {
		t.Errorf("got %+v", reply)
	}
}

func TestWhenAHubEndsByItself(t *testing.T) {
	for name, c := range map[string]struct {
		role   config.Role
		events func(*Hub)
		after  time.Duration
		reason string
	}{
		"no command comes":        {config.Local, func(*Hub) {}, timeout.FirstRequest, "unknown"},
		"a cancelled job is gone": {config.Launched, func(h *Hub) { h.Terminate(status(143)); h.Quit() }, 0, "terminated: SIGTERM"},
		"no status follows TERM": {
			config.Launched, func(h *Hub) { h.Terminate(nil); h.Quit() }, timeout.ExitStatus, "unknown: the job ended before jobmon was stopped",
		},
		"a hold dies with the job": {config.ByHand, func(h *Hub) {
			h.Terminate(status(143))
			h.release(h.holds[0], nil)
			time.AfterFunc(time.Minute, h.Quit)
		}, time.Minute, "terminated: SIGTERM"},
	} {
		synctest.Test(t, func(t *testing.T) {
			h, began := New(&config.Plan{Role: c.role}, 0), time.Now()
			c.events(h)
			request := <-h.Requests()
			if request.Op == control.Term {
				request = <-h.Requests()
			}
			if time.Since(began) != c.after || request.Exit.ExitReason != c.reason {
				t.Errorf("%s: ended after %v as %q", name, time.Since(began), request.Exit.ExitReason)
			}
		})
	}
}
