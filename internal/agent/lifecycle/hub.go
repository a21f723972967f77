// Package lifecycle owns when measuring ends, and with what status. It keeps the
// holds on one logger or relay (wrapped commands, regions of scripts, a site's
// prologue), serves their connections, and passes their requests on as orders.
// The last hold to go ends it.
package lifecycle

import (
	"cmp"
	"context"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

const (
	// firstHoldWait is how long a hub waits for the command that started it.
	firstHoldWait = 10 * time.Second
	// lastWordWait is how long, once a cancelled job's work has gone, a hub
	// waits to be told its status.
	lastWordWait = 1500 * time.Millisecond
)

// Order is a request for the backend: Follow, Mark, Save, Term or End.
type Order struct {
	control.Request
	// Done, if not nil, is closed by the backend when it has obeyed.
	Done chan<- struct{}
}

// Acknowledge tells whoever waits that the order has been obeyed.
func (o Order) Acknowledge() {
	if o.Done != nil {
		close(o.Done)
	}
}

// Hub connects clients to one backend, which reads Orders until End.
type Hub struct {
	plan   *config.Plan
	owner  int
	orders chan Order
	ready  chan struct{}
	late   chan struct{}
	alive  context.Context
	finish context.CancelFunc
	served sync.WaitGroup
	ended  chan struct{}

	ignoresScripts, wantsSureStatus atomic.Bool

	mu          sync.Mutex
	listeners   []*net.UnixListener
	holds       []*hold
	marks       markFilter
	exit        *schema.Exit // the first failure among the holds, else their success
	terminated  *schema.Exit // the exit to record if no hold gives one
	peakRSS     uint64
	deserted    bool // the last hold has gone, and End follows
	ending      bool
	final       bool
	terminating bool
	doubtful    bool
	problems    []string
	manifest    string
	relayFile   string // of the latest relay whose logger attached
	result      []string
}

// hold is one reason to go on.
type hold struct {
	root   *sampler.Root
	region bool
}

// New returns a Hub that serves root and the user owner. It only reads p.
func New(p *config.Plan, owner int) *Hub {
	h := &Hub{plan: p, owner: owner, orders: make(chan Order, 1024), ready: make(chan struct{}), late: make(chan struct{}), ended: make(chan struct{})}
	h.alive, h.finish = context.WithCancel(context.Background())
	switch p.Role {
	case config.Local, config.Relay:
		time.AfterFunc(firstHoldWait, func() { h.release(nil, nil) })
	case config.ByHand:
		// It has no watcher, but "jobmon stop" can end it.
		h.holds = append(h.holds, &hold{region: true, root: &sampler.Root{PID: p.TreePID}})
	default:
		h.holds = append(h.holds, &hold{})
	}
	return h
}

// Orders returns what the backend is to do.
func (h *Hub) Orders() <-chan Order { return h.orders }

// Roots returns the process trees of the present holds.
func (h *Hub) Roots() (roots []sampler.Root) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, held := range h.holds {
		if held.root != nil && held.root.PID > 1 {
			roots = append(roots, *held.root)
		}
	}
	return roots
}

// Wish passes on what a relay wants probed.
func (h *Hub) Wish(request control.Request) {
	h.order(control.Request{Op: control.Follow, Probe: request.Probe})
}

// Ready lets clients go on: measuring has begun, or has failed to.
func (h *Hub) Ready(manifest string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.manifest = cmp.Or(manifest, h.manifest)
	select {
	case <-h.ready:
	default:
		close(h.ready)
	}
}

// Late lets clients go on, now and later, without waiting for a backend that is
// stuck. Their orders stay queued. It may be called once.
func (h *Hub) Late(problem string) {
	h.Report(problem)
	close(h.late)
}

// RelayFile returns the path of the orders of the latest relay whose logger
// attached here, or "". A relay that is killed leaves them behind.
func (h *Hub) RelayFile() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.relayFile == "" || h.manifest == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(h.manifest), filepath.Base(h.relayFile))
}

// Started is closed once the backend is Ready.
func (h *Hub) Started() <-chan struct{} { return h.ready }

// Ending is closed once the backend has been told to end.
func (h *Hub) Ending() <-chan struct{} { return h.ended }

// Report keeps a problem for the next client that is answered.
func (h *Hub) Report(problems ...string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.problems = append(h.problems, problems...)
}

// Problems returns what has been reported and given to no one yet.
func (h *Hub) Problems() (problems []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	problems, h.problems = h.problems, nil
	return problems
}

// Terminate says that the scheduler is ending the job. Measuring goes on until
// the backend calls Quit. exit is nil if this may be the job's normal end, of
// which Slurm tells a step in the same way.
func (h *Hub) Terminate(exit *schema.Exit) {
	h.mu.Lock()
	first := !h.terminating
	h.terminating, h.final, h.terminated = true, true, cmp.Or(h.terminated, exit)
	h.mu.Unlock()
	if first {
		h.order(control.Request{Op: control.Term})
	}
}

// Quit ends the hub because the job has no work left here.
func (h *Hub) Quit() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.final = true
	var wait time.Duration
	if h.terminated == nil && h.plan.Role == config.Launched || h.plan.Wrapped && len(h.holds) > 0 {
		wait = lastWordWait
	}
	time.AfterFunc(wait, func() { h.End(nil) })
}

// End ends the hub now. exit, if it has a status, stands over those of the holds.
func (h *Hub) End(exit *schema.Exit) {
	h.mu.Lock()
	if h.ending {
		h.mu.Unlock()
		return
	}
	h.ending = true
	close(h.ended)
	known := schema.ExitOf(nil)
	if h.terminating {
		known.ExitReason += ": the job ended before jobmon was stopped"
	}
	if exit == nil || exit.ExitStatus == nil {
		exit = cmp.Or(h.exit, h.terminated, exit, &known)
	}
	request := control.Request{Op: control.End, Exit: exit, PeakRSS: h.peakRSS, Doubtful: h.doubtful}
	h.mu.Unlock()
	h.order(request)
}

// release removes a hold, and reports whether it was the last.
func (h *Hub) release(gone *hold, exit *schema.Exit) bool {
	h.mu.Lock()
	h.holds = slices.DeleteFunc(h.holds, func(held *hold) bool { return held == gone })
	if exit != nil && exit.ExitStatus != nil && (h.exit == nil || *h.exit.ExitStatus == 0) && h.plan.Role != config.Site {
		h.exit = exit
	}
	// A hold that was killed along with the job leaves the end to the backend.
	last := len(h.holds) == 0 && (exit != nil || !h.terminating)
	h.deserted = h.deserted || last
	h.mu.Unlock()
	if last {
		h.End(nil)
	}
	return last
}

// Close gives the clients the result, and waits briefly for them to have it.
func (h *Hub) Close(result []string) {
	h.mu.Lock()
	h.ending, h.result = true, result
	for _, listener := range h.listeners {
		_ = listener.Close() // its Accept ends, which is all that is wanted
	}
	h.mu.Unlock()
	h.finish()
	answered := make(chan struct{})
	go func() { h.served.Wait(); close(answered) }()
	select {
	case <-answered:
	case <-time.After(time.Second):
	}
}

// order queues a request, and returns a channel that closes when it is obeyed.
func (h *Hub) order(request control.Request) <-chan struct{} {
	done := make(chan struct{})
	select {
	case h.orders <- Order{Request: request, Done: done}:
	case <-h.alive.Done():
	}
	return done
}

func (h *Hub) inScheduler() bool { return h.plan.Job.Scheduler() != scheduler.None }
