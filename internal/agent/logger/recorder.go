package logger

import (
	"context"
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/agent/lifecycle"
	"github.com/jobmon/jobmon/internal/collect/probe"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// mostHeld bounds the records that wait for the output to be prepared.
const mostHeld = 1024

// recorder is the sampling side of one segment.
type recorder struct {
	*Logger
	sampler *sampler.Sampler
	probes  *probe.Set
	began   time.Time
	sampled time.Time
	tick    *alarm

	out      *output // nil until it is prepared
	held     []any
	early    []control.Request // obeyed meanwhile, and owed to another logger if that one writes the log
	dropped  uint64
	samples  uint64
	last     *schema.Sample
	prepared chan preparation

	drain *drain // after TERM
	vigil *vigil // of a site's logger
	// seeksGPUs is true until a process of the job has told which GPUs are its.
	seeksGPUs bool
}

// record writes one segment. It returns early, with a connection to that
// logger, if another one writes the log.
func (l *Logger) record() (host *control.Conn, result []string) {
	source, now := sampler.New(l.Plan.Sampling(l.Owner), time.Now)
	r := &recorder{Logger: l, sampler: source, began: now, sampled: now}
	defer r.sampler.Close()
	r.probes = probe.New(r.add, l.Hub.Report)
	for _, root := range l.Hub.Roots() {
		r.sampler.Follow(root)
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	facts := make(chan nodeFacts, 1)
	if l.Plan.Role == config.Site {
		r.vigil = newVigil(ctx, r, facts)
	} else {
		facts <- r.facts()
	}
	r.prepared = make(chan preparation, 1)
	go func(own Logger) { r.prepared <- own.prepare(now, facts) }(*l)
	r.tick = newAlarm(r.untilTick(now))
	defer r.tick.Stop()
	r.noteSources(now)
	return r.loop()
}

func (r *recorder) loop() (*control.Conn, []string) {
	var checkpoints <-chan time.Time
	if r.Plan.SummaryEvery > 0 {
		checkpoints = time.Tick(r.Plan.SummaryEvery)
	}
	for {
		select {
		case <-r.tick.C:
			r.sample(false)
			r.noteEvents(sampler.Tick)
			r.vigil.afterReading()
		case arrival := <-r.probes.Arrivals():
			r.probes.Take(arrival)
		case <-checkpoints:
			r.out.checkpoint()
		case <-r.drain.polls():
			r.drain.poll(r)
		case <-r.vigil.wakes():
			r.vigil.look()
		case p := <-r.prepared:
			if !r.adopt(p) {
				if p.host == nil {
					r.Idle()
				}
				return p.host, nil
			}
		case order := <-r.Hub.Orders():
			if order.Op == control.End {
				return nil, r.end(order.Request)
			}
			r.obey(order)
		}
	}
}

// adopt takes over the output, and reports false if there is none to write.
func (r *recorder) adopt(p preparation) bool {
	r.Plan, r.Booked, r.DropRoot = p.plan, true, nil
	r.Hub.Report(p.problems...)
	if r.out = p.out; r.out != nil {
		if r.Plan.CgroupDir != "" && r.vigil == nil && !r.sampler.InCgroup() {
			r.Hub.Report("--cgroup: " + r.sampler.WhyNoCgroup() + "; measuring the process tree instead")
		}
		r.out.dropped += r.dropped
		for _, record := range r.held {
			r.out.add(record)
		}
		r.held, r.early = nil, nil
		r.watchDirectories()
		r.startProbes()
	} else if p.host != nil {
		r.handOver(p.host)
	} else if r.Plan.Role != config.Local {
		r.Hub.End(nil) // no command is waiting to be told
	}
	r.vigil.afterReading()
	r.Hub.Ready(p.manifest)
	return r.out != nil
}

// handOver is needed because a job goes on as soon as it sees the log grow, which
// another logger's does before this one has found it.
func (r *recorder) handOver(host *control.Conn) {
	for _, request := range r.early {
		_ = host.Send(request) // visit notices a host that has gone
	}
	if r.drain != nil {
		r.Hub.Quit()
	}
}

func (r *recorder) obey(order lifecycle.Order) {
	defer order.Acknowledge()
	if r.out == nil && len(r.early) < mostHeld {
		r.early = append(r.early, order.Request)
	}
	switch order.Op {
	case control.Follow:
		if order.Root != nil {
			r.sampler.Follow(*order.Root)
		}
		r.grant(order.Probe)
	case control.Mark:
		r.sampleIfWorthwhile() // so that the phase begins on a window's edge
		r.noteEvents(sampler.Mark)
		r.add(&schema.Mark{Event: schema.EventMark, T: order.T, Name: order.Name})
	case control.Save:
		r.sampleIfWorthwhile()
		r.out.flushNow()
	case control.Term:
		r.sampleIfWorthwhile()
		r.noteEvents(sampler.Term)
		r.add(&schema.Signal{Event: schema.EventSignal, T: sampler.UnixSeconds(time.Now()), Signal: "SIGTERM"})
		r.out.saveAll()
		r.drain = newDrain(r.Plan.Traits())
	}
}

// sampleIfWorthwhile keeps a flood of requests from flooding the log.
func (r *recorder) sampleIfWorthwhile() {
	if now := time.Now(); now.Sub(r.sampled) >= MinInterval {
		r.sample(true)
	} else {
		r.sampler.Peek(now, false)
	}
}

func (r *recorder) sample(scan bool) {
	sample := r.take(scan)
	r.probes.Fill(sample, r.sampled)
	r.add(sample)
}

func (r *recorder) take(scan bool) *schema.Sample {
	now := time.Now()
	sample := r.sampler.Sample(now, scan)
	sample.IntervalSec = r.interval(r.sampled).Seconds()
	r.sampled, r.samples, r.last = now, r.samples+1, sample
	r.tick.Reset(r.untilTick(now))
	r.noteSources(now)
	return sample
}

func (r *recorder) noteSources(now time.Time) {
	for _, source := range r.sampler.Changes() {
		r.add(&schema.SourceChange{Event: schema.EventSource, T: sampler.UnixSeconds(now), Source: source})
	}
}

func (r *recorder) add(record any) {
	switch {
	case r.out != nil:
		r.out.add(record)
	case len(r.held) < mostHeld:
		r.held = append(r.held, record)
	default:
		r.dropped++
	}
}
