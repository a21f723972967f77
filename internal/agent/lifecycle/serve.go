package lifecycle

import (
	"cmp"
	"errors"
	"net"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

const firstRequestWait = 10 * time.Second

// Serve answers the connections of listener until the hub is closed.
func (h *Hub) Serve(listener *net.UnixListener) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listeners = append(h.listeners, listener)
	h.served.Go(func() {
		for {
			conn, err := control.Accept(listener)
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil:
				time.Sleep(100 * time.Millisecond) // out of descriptors, most likely
			case !conn.Trusted(h.owner):
				conn.Close()
			default:
				h.served.Go(func() { h.serve(conn) })
			}
		}
	})
}

func (h *Hub) serve(conn *control.Conn) {
	defer conn.Close()
	var request control.Request
	if conn.Receive(&request, firstRequestWait) != nil {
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
		if h.concerns(peer, request) {
			h.await(h.Mark(request))
			reply = control.Reply{}
		}
	case control.Claim:
		reply.Declined = !h.concerns(peer, request)
	case control.End:
		if request.Host != config.Hostname("") {
			reply = control.Reply{}
		} else if h.conclude(request) {
			reply = h.farewell(true)
		}
	}
	_ = conn.Send(reply) // a client that has gone needs none
}

// conclude obeys an epilogue, unless it wants a surer status.
func (h *Hub) conclude(request control.Request) bool {
	if attempt := h.plan.Job.Lineage.Attempt; request.Doubtful && attempt > 0 && request.Attempt > attempt {
		request.Exit, request.Doubtful = new(scheduler.Requeued()), false
	}
	h.mu.Lock()
	declines := request.Doubtful && h.wantsSureStatus.Load()
	h.final, h.doubtful = true, request.Doubtful
	h.mu.Unlock()
	if !declines {
		h.End(request.Exit)
	}
	return !declines
}

// WantSureStatus makes the hub decline a doubtful End. It is for the one node
// of a job whose epilogue should ask the scheduler.
func (h *Hub) WantSureStatus() { h.wantsSureStatus.Store(true) }

// admit adds a hold, or returns nil if the hub is ending. measured closes once
// the backend has seen to it, which a dead file system can put off for ever.
func (h *Hub) admit(request control.Request) (held *hold, measured <-chan struct{}) {
	if attempt := h.plan.Job.Lineage.Attempt; attempt > 0 && request.Attempt > attempt {
		h.End(nil) // the job has been requeued, and this is what is left of an earlier attempt
	}
	held = &hold{root: request.Root, region: request.Op == control.Start}
	h.mu.Lock()
	ending := h.ending || h.deserted
	if !ending {
		h.holds, h.relayFile = append(h.holds, held), cmp.Or(request.RelayFile, h.relayFile)
	}
	h.mu.Unlock()
	if ending {
		return nil, nil
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		h.await(h.order(control.Request{Op: control.Follow, Root: request.Root, Probe: request.Probe}))
		if request.Root == nil {
			h.order(control.Request{Op: control.Save}) // another logger's relay is watching the log for a sign of life
		}
		h.await(h.ready)
	}()
	return held, done
}

func (h *Hub) attach(conn *control.Conn, request control.Request) control.Reply {
	held, measured := h.admit(request)
	if held == nil {
		return h.farewell(false)
	}
	left := make(chan control.Request, 1)
	go func() { left <- h.listen(conn) }()
	for {
		select {
		case <-measured:
			measured = nil
			reply := h.progress()
			reply.Holding = true
			_ = conn.Send(reply) // if the client has gone, listen says so
		case request := <-left:
			return h.leave(held, request)
		case <-h.alive.Done():
			return h.farewell(true)
		}
	}
}

// listen passes an attached client's requests on, and returns its last.
func (h *Hub) listen(conn *control.Conn) control.Request {
	for {
		var request control.Request
		if conn.Receive(&request, 0) != nil || request.Op == control.Leave {
			return request
		}
		switch request.Op {
		case control.Mark:
			h.Mark(request)
		case control.Save, control.Follow:
			h.order(request)
		}
	}
}

func (h *Hub) start(request control.Request) control.Reply {
	if request.Root == nil {
		return control.Reply{Declined: true}
	}
	held, measured := h.admit(request)
	if held == nil {
		return h.farewell(false)
	}
	go h.releaseWithScript(held)
	<-measured
	return h.progress()
}

// IgnoreScripts keeps a region from ending with its script. It is for a backend
// that will hear of the job's end, and how it came, in another way.
func (h *Hub) IgnoreScripts() { h.ignoresScripts.Store(true) }

func (h *Hub) releaseWithScript(held *hold) {
	if !procfs.AwaitExit(h.alive, held.root.PID) || h.ignoresScripts.Load() {
		return
	}
	if h.plan.Traits().SignalsSession {
		time.Sleep(200 * time.Millisecond) // if TERM ended the script, ours is on its way
	}
	h.release(held, nil)
}

func (h *Hub) leave(held *hold, request control.Request) control.Reply {
	h.mu.Lock()
	h.peakRSS = max(h.peakRSS, request.PeakRSS)
	h.mu.Unlock()
	if h.release(held, request.Exit) {
		return h.farewell(true)
	}
	// The client's counters go when it does, and its step may take the logger along.
	h.await(h.order(control.Request{Op: control.Save}))
	return h.progress()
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

// concerns reports whether the process peer is part of this hub's job.
func (h *Hub) concerns(peer int, request control.Request) bool {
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

func (h *Hub) await(event <-chan struct{}) {
	select {
	case <-event:
	case <-h.late:
	case <-h.alive.Done():
	}
}

func (h *Hub) progress() control.Reply {
	problems := h.Problems()
	h.mu.Lock()
	defer h.mu.Unlock()
	return control.Reply{Problems: problems, Manifest: h.manifest}
}

// farewell waits for the end. Only one client is given the result.
func (h *Hub) farewell(tookPart bool) control.Reply {
	<-h.alive.Done()
	var reply control.Reply
	if tookPart {
		reply = h.progress()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if reply.Ended, reply.Final = true, h.final; tookPart {
		reply.Result, h.result = h.result, nil
	}
	return reply
}
