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
	// In a job's first seconds readings come faster, or a short one would have only its two ends.
	earlyEvery = time.Second
	earlySpell = 5 * time.Second
	// readingsPerHealth makes health as much more frequent as a short --gpu-interval makes readings.
	readingsPerHealth = 6
)

// Arrival is a reading, or the news that there is none.
type Arrival struct {
	source string
	reply  wire.Reply
	at     time.Time
	masks  []gpumask.Mask // that the request had
	over   bool           // the supervisor has ended
}

// pace is a supervisor's times.
type pace struct {
	every time.Duration
	// A probe that takes longer has hung. NVML can take many seconds to start.
	patience, firstPatience time.Duration
	// The wait before a restart doubles from backOff, until a probe has run well for longestBackOff.
	backOff, longestBackOff time.Duration
}

func usualPace() pace {
	return pace{every: Every, patience: 10 * time.Second, firstPatience: 30 * time.Second, backOff: time.Second, longestBackOff: 5 * time.Minute}
}

// supervisor runs one source's probes, one after another and never two at once.
type supervisor struct {
	pace
	request atomic.Pointer[wire.Request]
	asking  atomic.Bool // an answer is awaited

	launcher launcher
	arrivals chan<- Arrival
	ending   <-chan struct{}
	began    time.Time
	answered bool
}

func (s *Set) supervise(request *wire.Request, pace pace) {
	p := &supervisor{pace: pace, launcher: launcher{s.config.Env, s.config.Guard}, arrivals: s.arrivals, ending: s.ending, began: time.Now()}
	p.request.Store(request)
	p.asking.Store(true)
	s.sources[request.Source].supervisor, s.sources[request.Source].begun = p, true
	go func() {
		p.run(s.ctx)
		p.send(s.ctx, Arrival{over: true})
	}()
}

func (p *supervisor) run(ctx context.Context) {
	request := p.request.Load()
	path, whyNot := p.launcher.find(request.Source)
	if whyNot != "" {
		p.asking.Store(false)
		p.send(ctx, Arrival{reply: wire.Reply{Status: schema.StatusUnavailable, Reason: whyNot}, masks: request.Masks})
		return
	}
	if request.Source == schema.SourceGPU && !p.awaitStuck(ctx) {
		return
	}
	for wait := p.backOff; ; wait = min(2*wait, p.longestBackOff) {
		began := time.Now()
		c, err := p.launcher.start(ctx, path)
		if err != nil {
			p.asking.Store(false)
			p.send(ctx, Arrival{reply: failure("%s cannot be started: %v", path, err)})
		} else if again := p.converse(ctx, c); !p.bury(c) || !again {
			return
		}
		if time.Since(began) > p.longestBackOff {
			wait = p.backOff
		}
		if !p.sleep(wait) {
			return
		}
	}
}

// converse takes readings from one process, and reports whether another is worth starting.
func (p *supervisor) converse(ctx context.Context, c *child) (again bool) {
	var health time.Time
	for n, patience := 0, p.firstPatience; ; n, patience = n+1, p.patience {
		request, last, asked := *p.request.Load(), p.isEnding(), time.Now()
		if request.Health = last || n%readingsPerHealth == 0 || asked.Sub(health) >= healthEvery; request.Health {
			health = asked
		}
		p.asking.Store(true)
		reply := c.ask(request, patience)
		p.asking.Store(false)
		if reply.Spent && reply.Status == schema.StatusUnavailable && p.answered {
			reply.Status = schema.StatusFailed // what worked once may again, as after a driver's reload
		}
		p.answered = p.answered || reply.Status == schema.StatusOK
		if ctx.Err() != nil {
			return false
		}
		p.send(ctx, Arrival{reply: reply, masks: request.Masks})
		if last || reply.Spent {
			return !last && reply.Status != schema.StatusUnavailable
		}
		every := p.every
		if time.Since(p.began) < earlySpell && (request.Source == schema.SourceGPU || !p.answered) {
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

// bury reports whether the process has gone. One that is stuck in the driver
// cannot be killed, and no other is started beside it.
func (p *supervisor) bury(c *child) bool {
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
	return wire.Reply{Status: schema.StatusFailed, Reason: fmt.Sprintf(format, args...), Spent: true}
}
