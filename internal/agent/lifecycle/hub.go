// Package lifecycle tracks who is using a logger or a relay, and stops it when
// the last user leaves.
//
// Each user has a hold: a wrapped command, a region of a script, or a site's
// prologue. A [Hub] keeps the holds, serves their connections, and queues their
// requests for its backend, which is the logger or the relay.
package lifecycle

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// Request is a Follow, Mark, Save, Term or End that waits for the backend.
type Request struct {
	control.Request
	handled chan struct{}
}

// Done tells the client that the backend has handled the request.
func (r Request) Done() { close(r.handled) }

// Hub connects clients to one backend, which reads Requests until End.
type Hub struct {
	plan     *config.Plan
	owner    int
	began    time.Time
	requests chan *Request
	ctx      context.Context // cancelled once the hub is closed
	cancel   context.CancelFunc
	serving  sync.WaitGroup
	// awaitingStop ends when a client has come for the result, or for a new logger.
	awaitingStop context.Context
	stopAwaiting context.CancelFunc

	mu        sync.Mutex
	state     state
	changed   chan struct{} // closed and replaced at each change of state
	listeners []*os.File
	holds     []*hold
	marks     markFilter
	exit      *schema.Exit // the first failure among the holds, else their success
	termExit  *schema.Exit // recorded after TERM, if no hold gives an exit
	peakRSS   uint64
	problems  []string
	manifest  string
	relayFile string // of the latest relay whose logger attached
	result    []string
}

// hold is one reason to keep measuring.
type hold struct {
	root   *sampler.Root
	region bool
	caller int // of a region's start
}

// New returns a Hub that serves root and the user owner. It only reads p.
func New(p *config.Plan, owner int) *Hub {
	h := &Hub{plan: p, owner: owner, began: time.Now(), requests: make(chan *Request, 1024), changed: make(chan struct{})}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.awaitingStop, h.stopAwaiting = context.WithCancel(context.Background())
	switch p.Role {
	case config.Local, config.Relay:
		time.AfterFunc(timeout.FirstRequest, func() { h.release(nil, nil) }) // the command that started it may have died
	case config.ByHand:
		h.holds = []*hold{{region: true, root: &sampler.Root{PID: p.TreePID}}} // so that "jobmon stop" can end it
	default:
		h.holds = []*hold{{}}
	}
	return h
}

// Requests returns the backend's queue.
func (h *Hub) Requests() <-chan *Request { return h.requests }

// Queue passes a request to the backend, and returns a channel that closes when it has been handled.
func (h *Hub) Queue(request control.Request) <-chan struct{} {
	handled := make(chan struct{})
	select {
	case h.requests <- &Request{request, handled}:
	case <-h.ctx.Done():
	}
	return handled
}

// Roots returns the process trees of the current holds.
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

// Started tells clients that measuring has begun.
func (h *Hub) Started(manifest string) {
	h.update(func() { h.manifest = manifest; h.apply(backendStarted) })
}

// Fail tells clients that nothing will be measured, and why.
func (h *Hub) Fail(why error) {
	h.Report("not measuring: " + why.Error())
	h.update(func() { h.apply(backendFailed) })
}

// Late lets clients go on while the backend is stuck in its start. Their requests stay queued.
func (h *Hub) Late(problem string) {
	h.Report(problem)
	h.update(func() { h.apply(backendIsLate) })
}

// IgnoreScripts keeps a region from ending with its script. It is for a relay
// whose loggers hear from the scheduler that the job has ended, and how.
func (h *Hub) IgnoreScripts() { h.update(func() { h.apply(tasksLaunched) }) }

// RequireStatus makes the hub decline an epilogue's doubtful status. It is for
// the one node of a job whose epilogue should ask the scheduler.
func (h *Hub) RequireStatus() { h.update(func() { h.apply(statusRequired) }) }

// AwaitStart waits for [Hub.Started] or [Hub.Fail]. ok is false if the hub was closed first.
func (h *Hub) AwaitStart() (hasFailed, ok bool) {
	s := h.await(nil, state.hasStarted)
	return s.backend == failed, s.hasStarted()
}

// AwaitEnding waits until the backend has been told to end.
func (h *Hub) AwaitEnding() { h.await(nil, func(s state) bool { return s.hub != open }) }

// RelayFile returns the request file of the latest relay whose logger attached
// here, or "". A relay that is killed leaves that file behind.
func (h *Hub) RelayFile() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.relayFile == "" || h.manifest == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(h.manifest), filepath.Base(h.relayFile))
}

// Report keeps problems for the next client that gets a reply.
func (h *Hub) Report(problems ...string) {
	h.update(func() { h.problems = append(h.problems, problems...) })
}

// TakeProblems returns the problems that no one has been given yet.
func (h *Hub) TakeProblems() (problems []string) {
	h.update(func() { problems, h.problems = h.problems, nil })
	return problems
}

// Terminate records the scheduler's TERM. Measuring goes on until the backend
// calls Quit. exit is nil if this may be the job's normal end, for which Slurm
// sends a step the same signal.
func (h *Hub) Terminate(exit *schema.Exit) {
	var first bool
	h.update(func() { h.termExit, first = cmp.Or(h.termExit, exit), h.apply(jobTerminated) })
	if first {
		h.Queue(control.Request{Op: control.Term})
	}
}

// Quit ends the hub because the job has no processes left here. If a relay or
// a wrapper may still send the exit status, it waits briefly for that.
func (h *Hub) Quit() {
	var wait time.Duration
	h.update(func() {
		h.apply(jobEnded)
		if h.termExit == nil && h.plan.Role == config.Launched || h.plan.Wrapped && len(h.holds) > 0 {
			wait = timeout.ExitStatus
		}
	})
	time.AfterFunc(wait, func() { h.End(nil) })
}

// End ends the hub now. If exit has a status, it overrides those of the holds.
func (h *Hub) End(exit *schema.Exit) {
	h.endIf(control.Request{Exit: exit}, func() bool { return true })
}

// endIf ends the hub if decide returns true, and reports what it returned.
// decide runs under the lock, so no hold can be added between it and the end.
func (h *Hub) endIf(given control.Request, decide func() bool) bool {
	h.mu.Lock()
	decided := decide()
	first := decided && h.apply(endRequested)
	end := control.Request{Op: control.End, Exit: h.finalExit(given.Exit), PeakRSS: h.peakRSS, Doubtful: given.Doubtful, WalltimeUsedSec: given.WalltimeUsedSec}
	h.mu.Unlock()
	if first {
		h.Queue(end)
	}
	return decided
}

// finalExit picks the exit to record. The caller holds the lock.
func (h *Hub) finalExit(given *schema.Exit) *schema.Exit {
	if given != nil && given.ExitStatus != nil {
		return given
	}
	unknown := schema.ExitOf(nil)
	if h.state.job == terminated {
		unknown.ExitReason += ": the job ended before jobmon was stopped"
	}
	return cmp.Or(h.exit, h.termExit, given, &unknown)
}

// release removes a hold, and reports whether that ends the hub.
func (h *Hub) release(gone *hold, exit *schema.Exit) bool {
	return h.endIf(control.Request{}, func() bool {
		h.holds = slices.DeleteFunc(h.holds, func(held *hold) bool { return held == gone })
		if exit != nil && exit.ExitStatus != nil && (h.exit == nil || *h.exit.ExitStatus == 0) && h.plan.Role != config.Site {
			h.exit = exit
		}
		// If the hold was killed along with the job, the backend decides when to end.
		return len(h.holds) == 0 && (exit != nil || h.state.job != terminated)
	})
}

// Close gives the clients the result, and waits briefly for them to take it.
func (h *Hub) Close(result []string) {
	h.update(func() { h.result = result; h.apply(backendReturned) })
	caller := h.unstoppedCaller()
	if caller > 0 {
		// A script's trap calls stop only once its command has ended, which can be after
		// the grace period. The job lasts as long as that script, so this delays nothing.
		h.cancel()
		timeout.Run(timeout.LateStop, func() { procfs.AwaitExit(h.awaitingStop, caller) })
	}
	h.stopAwaiting()
	h.update(func() {
		for _, listener := range h.listeners {
			_ = listener.Close() // only to end its Accept
		}
	})
	h.cancel()
	timeout.Run(timeout.LastReply, h.serving.Wait)
}

// unstoppedCaller returns the process that began a region which was never stopped, or 0.
func (h *Hub) unstoppedCaller() (pid int) {
	h.update(func() {
		for _, held := range h.holds {
			pid = cmp.Or(held.caller, pid)
		}
	})
	return pid
}

func (h *Hub) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

// apply makes a transition, and reports whether the state changed. The caller holds the lock.
func (h *Hub) apply(e event) bool {
	next := h.state.after(e)
	if next == h.state {
		return false
	}
	close(h.changed)
	h.state, h.changed = next, make(chan struct{})
	return true
}

func (h *Hub) current() (state, <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.state, h.changed
}

// await waits until done closes, the state satisfies enough, or the hub is closed.
func (h *Hub) await(done <-chan struct{}, enough func(state) bool) state {
	for {
		s, changed := h.current()
		if enough(s) || s.hub == closed {
			return s
		}
		select {
		case <-done:
			return s
		case <-changed:
		}
	}
}
