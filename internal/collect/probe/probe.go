// Package probe is the logger's side of jobmon-probe. It decides whether to start a probe, restarts
// one that fails, and turns raw readings into records. Each source has its own process, so one that
// hangs or dies does not affect the others. AMD's GPUs take the same path, but are read in a goroutine.
package probe

import (
	"context"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

const (
	// Every is how often an endpoint is scraped, and by default a GPU read.
	Every = 5 * time.Second
	// stale is the age beyond which a reading is dropped.
	stale = time.Minute
	// With reapWait, this keeps the delay to a job's end under 2 s.
	lastReadingWait = 1500 * time.Millisecond
)

// Names lists the probe's sources.
func Names() []string { return []string{schema.SourceGPU, schema.SourceDCGM, schema.SourceScrape} }

// Config says what to probe.
type Config struct {
	wire.Endpoints
	// Withheld is true if the endpoints are not here, and will be given later with AddEndpoints.
	Withheld bool
	Disabled []string
	// Leads is true on the one node that scrapes another host.
	Leads bool

	GPUInterval time.Duration
	// Mask is nil if there is none to go by. NoGPU then says why, or is empty if Assign will bring one.
	Mask  *gpumask.Mask
	NoGPU string
	// BookedGPUs are the job's, over its Nodes; 0 if unknown.
	BookedGPUs, Nodes int
	// SharedGPU is true if the job has only a part of its cards.
	SharedGPU bool

	// Site is true for a site's logger, which is outside the job's device cgroup.
	Site bool
	// raw asks for the driver's values beside ours.
	raw bool

	Sysroot string
	Env     scheduler.Env
	Guard   *Guard // nil but for a site's logger
}

// A Set is the probes of one segment. It is not safe for concurrent use. Its owner receives from
// Arrivals and passes each value to Take. Only Finish blocks.
type Set struct {
	log  func(record any)
	warn func(problems ...string)

	config   Config
	started  bool
	added    wire.Endpoints
	gpus     gpus
	sources  map[string]*source
	arrivals chan Arrival
	ending   chan struct{}
	end      time.Time // zero until Finish
	ctx      context.Context
	cancel   context.CancelFunc
}

// source is the state of one of Names.
type source struct {
	logged             schema.Source
	supervisor         *supervisor // nil unless it is running
	wasStarted, worked bool
	probeUnusable      bool // as of the latest reply
	warned             bool
}

// New returns a Set that passes its records to log, and its warnings for the user to warn.
func New(log func(record any), warn func(problems ...string)) *Set {
	s := &Set{log: log, warn: warn, sources: map[string]*source{}, arrivals: make(chan Arrival, 8), ending: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	for _, name := range Names() {
		s.sources[name] = &source{}
	}
	return s
}

// Start starts whatever there is to probe. A site's logger must have given up root.
func (s *Set) Start(config Config) {
	s.config, s.started = config, true
	if config.Mask != nil {
		s.gpus.assign(*config.Mask)
	}
	s.reconcile()
}

// Assign adds the GPUs of one of the job's processes.
func (s *Set) Assign(mask gpumask.Mask) {
	s.gpus.assign(mask)
	s.reconcile()
}

// AddEndpoints adds the endpoints that have not been set yet.
func (s *Set) AddEndpoints(e wire.Endpoints) {
	s.added = s.added.Or(e)
	s.reconcile()
}

// Arrivals returns the channel on which the probes' readings arrive.
func (s *Set) Arrivals() <-chan Arrival { return s.arrivals }

// Take records one of Arrivals.
func (s *Set) Take(a Arrival) {
	if !s.end.IsZero() && a.at.After(s.end) {
		a.at = s.end // no record is later than the segment's end
	}
	if !a.ended {
		s.sources[a.source].probeUnusable = a.reply.ProbeUnusable
	}
	switch {
	case a.ended:
		s.sources[a.source].supervisor = nil
	case a.source == schema.SourceGPU:
		s.takeGPUs(a)
	case a.source == schema.SourceDCGM:
		s.takeWork(a)
	default:
		s.takeScrape(a)
	}
	s.reconcile()
}

// Finish takes a last reading of each source, for a segment that ends at end, and ends the probes.
func (s *Set) Finish(end time.Time) { s.finish(end, lastReadingWait) }

func (s *Set) finish(end time.Time, timeout time.Duration) {
	defer s.cancel()
	s.end = end
	close(s.ending)
	if !s.await(timeout) {
		for _, name := range Names() {
			if p := s.sources[name].supervisor; p != nil && p.asking.Load() {
				s.Take(Arrival{source: name, at: end, reply: failure("there was no last reading in %v", timeout)})
			}
		}
		s.cancel()
		s.await(reapWait)
	}
	s.finishSources()
}

// await reports whether every supervisor has ended in time.
func (s *Set) await(timeout time.Duration) bool {
	deadline := time.After(timeout)
	for slices.ContainsFunc(Names(), func(name string) bool { return s.sources[name].supervisor != nil }) {
		select {
		case a := <-s.arrivals:
			s.Take(a)
		case <-deadline:
			return false
		}
	}
	return true
}

// State is the state of a source after [Try].
type State struct {
	schema.Source
	// ProbeUnusable is true if the source is unavailable because no working jobmon-probe is installed.
	ProbeUnusable bool
}

// Try takes one reading of each source, as a logger would. It also returns the
// GPUs, with the driver's raw values, and how many series were scraped.
func Try(config Config) (sources map[string]State, gpus []wire.GPU, series int) {
	config.raw = true
	s := New(func(record any) {
		if scrape, ok := record.(*schema.Scrape); ok {
			series = len(scrape.Series)
		}
	}, func(...string) {})
	s.Start(config)
	s.finish(time.Now(), defaultTiming().timeout)
	sources = map[string]State{}
	for name, source := range s.sources {
		sources[name] = State{source.logged, source.probeUnusable}
	}
	return sources, s.gpus.latest, series
}

// setState logs a source's state, if it has changed.
func (s *Set) setState(state schema.Source) {
	known := s.sources[state.Name]
	if known.worked = known.worked || state.Status == schema.StatusOK; state == known.logged {
		return
	}
	at := s.end
	if at.IsZero() {
		at = time.Now()
	}
	known.logged = state
	s.log(&schema.SourceChange{Event: schema.EventSource, T: sampler.UnixSeconds(at), Source: state})
}

func (s *Set) unavailable(name, reason string) {
	s.setState(schema.Source{Name: name, Status: schema.StatusUnavailable, Reason: reason})
}

func (s *Set) warnOnce(name, problem string) {
	if known := s.sources[name]; !known.warned {
		known.warned = true
		s.warn(problem)
	}
}
