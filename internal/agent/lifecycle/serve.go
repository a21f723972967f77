package lifecycle

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/timeout"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// Serve answers the connections of listener until the hub is closed.
func (h *Hub) Serve(listener *os.File) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners = append(h.listeners, listener)
	h.serving.Go(func() {
		for {
			conn, err := control.Accept(listener)
			switch {
			case errors.Is(err, os.ErrClosed):
				return
			case err != nil:
				time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			case !conn.Trusted(h.owner):
				conn.Close()
			default:
				h.serving.Go(func() { h.serve(conn) })
			}
		}
	})
}

func (h *Hub) serve(conn *control.Conn) {
	defer conn.Close()
	var request control.Request
	if conn.Receive(&request, timeout.FirstRequest) != nil {
		return
	}
	reply := control.Reply{Declined: true}
	switch peer := int(conn.Peer.Pid); request.Op {
	case control.Attach:
		reply = h.attach(conn, request)
	case control.Start:
		reply = h.start(request)
	case control.Stop:
		if region := h.regionOf(peer, request); region != nil {
			reply = h.leave(region, request)
		}
	case control.Mark:
		if h.ctx.Err() == nil && h.isOwnJob(peer, request) {
			h.awaitHandled(h.Mark(request))
			reply = control.Reply{}
		}
	case control.Claim:
		reply.Declined = !h.isOwnJob(peer, request)
	case control.End:
		if request.Host != config.Hostname("") { // from another node that shares this one's sockets
			reply = control.Reply{}
		} else if h.acceptEpilog(request) {
			reply = h.finalReply(true)
		}
	}
	_ = conn.Send(reply) // a client that has gone needs none
}

// acceptEpilog ends the hub, unless the epilogue must first ask the scheduler for the status.
func (h *Hub) acceptEpilog(request control.Request) bool {
	if request.Doubtful && h.isLaterAttempt(request) {
		request.Exit, request.Doubtful = new(scheduler.Requeued()), false
	}
	return h.endIf(request, func() bool {
		h.apply(jobEnded)
		return !request.Doubtful || h.state.endsWith != confirmedStatus
	})
}

// isLaterAttempt reports whether the job has been requeued since this hub started.
func (h *Hub) isLaterAttempt(request control.Request) bool {
	attempt := h.plan.Job.Lineage.Attempt
	return attempt > 0 && request.Attempt > attempt
}

// admit adds a hold, or returns nil if the hub is ending. measured closes once
// the backend follows the hold's processes, which a dead file system can delay for ever.
func (h *Hub) admit(request control.Request) (held *hold, measured <-chan struct{}) {
	if h.isLaterAttempt(request) {
		h.End(nil)
	}
	h.update(func() {
		if h.state.hub == open {
			held = &hold{root: request.Root, region: request.Op == control.Start, caller: request.Caller}
			h.holds, h.relayFile = append(h.holds, held), cmp.Or(request.RelayFile, h.relayFile)
		}
	})
	if held == nil {
		if s, _ := h.current(); s.hub == closed {
			h.stopAwaiting()
		}
		return nil, nil
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		h.awaitHandled(h.Queue(control.Request{Op: control.Follow, Root: request.Root, Probe: request.Probe}))
		if request.Root == nil {
			h.Queue(control.Request{Op: control.Save}) // another logger's relay is waiting for the log to grow
		}
		h.await(nil, func(s state) bool { return s.backend != starting })
	}()
	return held, done
}

func (h *Hub) attach(conn *control.Conn, request control.Request) control.Reply {
	held, measured := h.admit(request)
	if held == nil {
		return h.finalReply(false)
	}
	left := make(chan control.Request, 1)
	go func() { left <- h.readUntilLeave(conn) }()
	for {
		select {
		case <-measured:
			measured = nil
			reply := h.interimReply()
			reply.Holding = true
			_ = conn.Send(reply) // readUntilLeave notices a client that has gone
		case request := <-left:
			return h.leave(held, request)
		case <-h.ctx.Done():
			return h.finalReply(true)
		}
	}
}

// readUntilLeave passes on an attached client's requests, and returns the last.
func (h *Hub) readUntilLeave(conn *control.Conn) control.Request {
	for {
		var request control.Request
		if conn.Receive(&request, 0) != nil || request.Op == control.Leave {
			return request
		}
		switch request.Op {
		case control.Mark:
			h.Mark(request)
		case control.Save, control.Follow:
			h.Queue(request)
		}
	}
}

func (h *Hub) start(request control.Request) control.Reply {
	if request.Root == nil {
		return control.Reply{Declined: true}
	}
	held, measured := h.admit(request)
	if held == nil {
		return h.finalReply(false)
	}
	go h.releaseWithScript(held)
	<-measured
	return h.interimReply()
}

func (h *Hub) releaseWithScript(held *hold) {
	// PBS runs a script under a login shell, which TERM ends while the script's trap still runs.
	if !procfs.AwaitExit(h.ctx, held.root.PID) || held.caller > 0 && !procfs.AwaitExit(h.ctx, held.caller) {
		return
	}
	if s, _ := h.current(); s.endsWith == launchedTasks {
		return
	}
	if h.plan.Traits().SignalsSession {
		time.Sleep(200 * time.Millisecond) // if TERM ended the script, ours is on its way
	}
	h.release(held, nil)
}

func (h *Hub) leave(held *hold, request control.Request) control.Reply {
	h.update(func() { h.peakRSS = max(h.peakRSS, request.PeakRSS) })
	if h.release(held, request.Exit) {
		h.stopAwaiting()
		return h.finalReply(true)
	}
	// The client's counters vanish when it exits, and the end of its step may kill this logger.
	h.awaitHandled(h.Queue(control.Request{Op: control.Save}))
	return h.interimReply()
}

// regionOf returns the latest region that a stop from the process peer ends.
func (h *Hub) regionOf(peer int, request control.Request) *hold {
	lineage := procfs.FS("").Lineage(peer)
	h.mu.Lock()
	defer h.mu.Unlock()
	var other *hold
	for _, held := range slices.Backward(h.holds) {
		switch {
		case !held.region || request.JobID != "" && !h.isNamed(request):
		case slices.Contains(lineage, held.root.PID):
			return held
		case other == nil && (h.inScheduler() || h.isNamed(request)):
			other = held
		}
	}
	return other
}

// isOwnJob reports whether the process peer is part of this hub's job.
func (h *Hub) isOwnJob(peer int, request control.Request) bool {
	if request.JobID != "" || h.inScheduler() {
		return request.JobID == "" || h.isNamed(request)
	}
	lineage := procfs.FS("").Lineage(peer)
	for _, root := range h.Roots() {
		if slices.Contains(lineage, root.PID) {
			return true
		}
	}
	return false
}

func (h *Hub) isNamed(request control.Request) bool {
	return request.JobID == h.plan.Job.Identity.JobID
}

func (h *Hub) inScheduler() bool { return h.plan.Job.Scheduler() != scheduler.None }

// awaitHandled waits for the backend to handle a request, unless it is stuck.
func (h *Hub) awaitHandled(handled <-chan struct{}) {
	h.await(handled, func(s state) bool { return s.backend == overdue })
}

func (h *Hub) interimReply() (reply control.Reply) {
	h.update(func() { reply.Manifest, reply.Problems, h.problems = h.manifest, h.problems, nil })
	return reply
}

// finalReply waits until the hub is closed. Only the first client that took part gets the result.
func (h *Hub) finalReply(tookPart bool) (reply control.Reply) {
	<-h.ctx.Done()
	if tookPart {
		reply = h.interimReply()
	}
	h.update(func() {
		if reply.Ended, reply.Final = true, h.state.job != running; tookPart {
			reply.Result, reply.Age, h.result = h.result, time.Since(h.began), nil
		}
	})
	return reply
}
