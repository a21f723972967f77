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

// maxHeld bounds the records that wait for the output to be prepared.
const maxHeld = 1024

// recorder is the sampling side of one segment.
type recorder struct {
	*Logger
	sampler *sampler.Sampler
	probes  *probe.Set
	began   time.Time
	sampled time.Time
	tick    *alarm
	quiet   quietWatcher

	out      *output // nil until it is prepared
	held     []any
	early    []control.Request // handled before the output was ready, and kept in case another logger writes the log
	dropped  uint64
	samples  uint64
	last     *schema.Sample
	prepared chan preparation

	grace   *gracePeriod // after TERM
	watcher *jobWatcher  // only in a site's logger
	// needsGPUMask is true until a process of the job has shown which GPUs the job has.
	needsGPUMask bool
}

// record writes one segment. It returns early, with a connection to that
// logger, if another one writes the log.
func (l *Logger) record() (writer *control.Conn, result []string) {
	source, now := sampler.New(l.Plan.SamplerConfig(l.Owner), time.Now)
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
		r.watcher = newJobWatcher(ctx, r, facts)
	} else {
		facts <- r.facts()
	}
	r.prepared = make(chan preparation, 1)
	go func(own Logger) { r.prepared <- own.prepare(ctx, now, facts) }(*l)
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
			r.quiet.afterTick(r)
			r.watcher.afterReading()
		case arrival := <-r.probes.Arrivals():
			r.probes.Take(arrival)
		case record := <-r.quiet.records:
			r.add(record)
		case <-checkpoints:
			r.out.checkpoint()
		case <-r.grace.polls():
			r.grace.poll(r)
		case <-r.watcher.wakes():
			r.watcher.poll()
		case p := <-r.prepared:
			if !r.useOutput(p) {
				if p.writer == nil {
					r.Idle()
				}
				return p.writer, nil
			}
		case request := <-r.Hub.Requests():
			if request.Op == control.End {
				return nil, r.end(request.Request)
			}
			r.handle(request)
		}
	}
}

// useOutput takes over the prepared output, and reports false if there is none to write.
func (r *recorder) useOutput(p preparation) bool {
	r.Plan, r.Booked, r.DropRoot = p.plan, true, nil
	r.Hub.Report(p.problems...)
	if r.out = p.out; r.out != nil {
		if r.Plan.CgroupDir != "" && r.watcher == nil && !r.sampler.InCgroup() {
			r.Hub.Report("--cgroup: " + r.sampler.WhyNoCgroup() + "; measuring the process tree instead")
		}
		r.out.dropped += r.dropped
		for _, record := range r.held {
			r.out.add(record)
		}
		r.held, r.early = nil, nil
		r.watchDirectories()
		r.sampler.StartProfile()
		r.startProbes()
	} else if p.writer != nil {
		r.handOver(p.writer)
	}
	r.watcher.afterReading()
	if p.err == nil {
		r.Hub.Started(p.manifest)
	} else if r.Hub.Fail(p.err); r.Plan.Role != config.Local {
		r.Hub.End(nil) // no command will end it
	}
	return r.out != nil
}

// handOver passes the early requests to the logger that writes the log. A job goes
// on as soon as that log grows, which can be before this logger has found its writer.
func (r *recorder) handOver(writer *control.Conn) {
	for _, request := range r.early {
		_ = writer.Send(request) // forward notices a writer that has gone
	}
	if r.grace != nil {
		r.Hub.Quit()
	}
}

func (r *recorder) handle(request *lifecycle.Request) {
	defer request.Done()
	if r.out == nil && len(r.early) < maxHeld {
		r.early = append(r.early, request.Request)
	}
	switch request.Op {
	case control.Follow:
		if request.Root != nil {
			r.sampler.Follow(*request.Root)
		}
		r.addProbeOptions(request.Probe)
	case control.Mark:
		r.sampleIfDue() // so that the phase begins on a window's edge
		r.noteEvents(sampler.Mark)
		r.add(&schema.Mark{Event: schema.EventMark, T: request.T, Name: request.Name})
	case control.Save:
		r.sampleIfDue()
		r.out.flushNow()
	case control.Term:
		r.sampleIfDue()
		r.noteEvents(sampler.Term)
		r.add(&schema.Signal{Event: schema.EventSignal, T: sampler.UnixSeconds(time.Now()), Signal: "SIGTERM"})
		r.out.saveAll()
		r.grace = newGracePeriod(r.Plan.Traits())
	}
}

// sampleIfDue limits the samples that a burst of requests can add to the log.
func (r *recorder) sampleIfDue() {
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
	r.quiet.add(record)
	switch {
	case r.out != nil:
		r.out.add(record)
	case len(r.held) < maxHeld:
		r.held = append(r.held, record)
	default:
		r.dropped++
	}
}
