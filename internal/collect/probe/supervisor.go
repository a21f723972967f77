package probe

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/schema"
)

const (
	// reapWait is how long a probe that has been killed is waited for at the end.
	reapWait = 200 * time.Millisecond
	// Readings come faster in a job's first seconds. Otherwise a short job would have only its first and last.
	earlyEvery  = time.Second
	earlyPeriod = 5 * time.Second
	// Health is read at least once in readingsPerHealth readings, so a short --gpu-interval speeds it up too.
	readingsPerHealth = 6
)

// Arrival is a reading, or the reason that there is none.
type Arrival struct {
	source string
	reply  wire.Reply
	at     time.Time
	masks  []gpumask.Mask // that the request had
	ended  bool           // the supervisor has ended
}

// timing holds a supervisor's intervals and timeouts.
type timing struct {
	every time.Duration
	// A probe that takes longer has hung. NVML can take many seconds to start.
	timeout, firstTimeout time.Duration
	// The wait before a restart doubles from backOff, until a probe has run well for maxBackOff.
	backOff, maxBackOff time.Duration
}

func defaultTiming() timing {
	return timing{every: Every, timeout: 10 * time.Second, firstTimeout: 30 * time.Second, backOff: time.Second, maxBackOff: 5 * time.Minute}
}

// A reader takes one source's readings: a probe, or the logger itself.
type reader interface {
	// ask returns a failure marked Final if there is no answer in time.
	ask(request wire.Request, timeout time.Duration) wire.Reply
	kill()
	// gone returns a channel that is closed when the reader has ended.
	gone() <-chan struct{}
}

// supervisor runs one source's probes, one after another and never two at once.
type supervisor struct {
	timing
	request atomic.Pointer[wire.Request]
	asking  atomic.Bool // an answer is awaited

	launcher launcher
	arrivals chan<- Arrival
	ending   <-chan struct{}
	began    time.Time
	answered bool
}

func (s *Set) supervise(request *wire.Request, timing timing) {
	p := &supervisor{timing: timing, launcher: launcher{s.config.Env, s.config.Guard}, arrivals: s.arrivals, ending: s.ending, began: time.Now()}
	p.request.Store(request)
	p.asking.Store(true)
	s.sources[request.Source].supervisor, s.sources[request.Source].wasStarted = p, true
	go func() {
		p.run(s.ctx)
		p.send(s.ctx, Arrival{ended: true})
	}()
}

func (p *supervisor) run(ctx context.Context) {
	request := p.request.Load()
	if request.Source == schema.SourceGPU && hasAMD(request.Sysroot) {
		p.keepRunning(ctx, startInProcess)
		return
	}
	path, whyNot := p.launcher.find(request.Source)
	if whyNot != "" {
		p.asking.Store(false)
		p.send(ctx, Arrival{reply: wire.Reply{Status: schema.StatusUnavailable, Reason: whyNot, ProbeUnusable: whyNot == noProbe}, masks: request.Masks})
		return
	}
	if request.Source == schema.SourceGPU && !p.awaitStuck(ctx) {
		return
	}
	p.keepRunning(ctx, func(ctx context.Context) (reader, error) {
		c, err := p.launcher.start(ctx, path)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be started: %w", path, err)
		}
		return c, nil
	})
}

func (p *supervisor) keepRunning(ctx context.Context, start func(context.Context) (reader, error)) {
	for wait := p.backOff; ; wait = min(2*wait, p.maxBackOff) {
		began := time.Now()
		c, err := start(ctx)
		if err != nil {
			p.asking.Store(false)
			p.send(ctx, Arrival{reply: failure("%v", err)})
		} else if again := p.poll(ctx, c); !p.stop(c) || !again {
			return
		}
		if time.Since(began) > p.maxBackOff {
			wait = p.backOff
		}
		if !p.sleep(wait) {
			return
		}
	}
}

// poll takes readings from one process, and reports whether another process is worth starting after it.
func (p *supervisor) poll(ctx context.Context, c reader) (again bool) {
	var health time.Time
	for n, timeout := 0, p.firstTimeout; ; n, timeout = n+1, p.timeout {
		request, last, asked := *p.request.Load(), p.isEnding(), time.Now()
		if request.Health = last || n%readingsPerHealth == 0 || asked.Sub(health) >= healthEvery; request.Health {
			health = asked
		}
		p.asking.Store(true)
		reply := c.ask(request, timeout)
		p.asking.Store(false)
		if reply.Final && reply.Status == schema.StatusUnavailable && p.answered {
			reply.Status = schema.StatusFailed // what worked once may again, as after a driver's reload
		}
		p.answered = p.answered || reply.Status == schema.StatusOK
		if ctx.Err() != nil {
			return false
		}
		p.send(ctx, Arrival{reply: reply, masks: request.Masks})
		if last || reply.Final {
			return !last && reply.Status != schema.StatusUnavailable
		}
		every := p.every
		if time.Since(p.began) < earlyPeriod && (request.Source == schema.SourceGPU || !p.answered) {
			every = min(every, earlyEvery)
		}
		p.sleep(untilReading(time.Now(), every, time.Since(asked)))
	}
}

// untilReading aims a little before the next wall-clock multiple of every, so
// that the sample then has a fresh reading. took is how long the last one took.
func untilReading(now time.Time, every, took time.Duration) time.Duration {
	lead := min(max(2*took, every/50), every/2)
	wait := every - time.Duration(now.Add(lead).UnixNano())%every
	if wait < every/4 {
		wait += every
	}
	return wait
}

// stop kills the process and reports whether it has ended. One that is stuck in the driver cannot be
// killed, and no other is started while it exists.
func (p *supervisor) stop(c reader) bool {
	c.kill()
	select {
	case <-c.gone():
		return true
	case <-p.ending:
	}
	select {
	case <-c.gone():
	case <-time.After(reapWait):
	}
	return false
}

// sleep reports false if the job ends first.
func (p *supervisor) sleep(d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-p.ending:
		return false
	}
}

func (p *supervisor) isEnding() bool {
	select {
	case <-p.ending:
		return true
	default:
		return false
	}
}

func (p *supervisor) send(ctx context.Context, a Arrival) {
	a.source, a.at = p.request.Load().Source, time.Now()
	select {
	case p.arrivals <- a:
	default:
		select {
		case p.arrivals <- a:
		case <-ctx.Done():
		}
	}
}

func failure(format string, args ...any) wire.Reply {
	return wire.Reply{Status: schema.StatusFailed, Reason: fmt.Sprintf(format, args...), Final: true}
}
