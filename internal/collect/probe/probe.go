// Package probe owns the logger's side of jobmon-probe: whether to start one,
// keeping it going, and turning its raw readings into records. Each source has
// a process of its own, so one that hangs or dies costs only its own readings.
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
	// Withheld is true if endpoints that are not here will come as wishes.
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

	Env   scheduler.Env
	Guard *Guard // nil but for a site's logger
}

// A Set is one segment's probes. It is not safe for concurrent use, and only
// Finish ever waits: its owner passes it what comes from Arrivals.
type Set struct {
	log  func(record any)
	warn func(problems ...string)

	config   Config
	started  bool
	wishes   wire.Endpoints
	gpus     gpus
	sources  map[string]*source
	arrivals chan Arrival
	ending   chan struct{}
	end      time.Time // zero until Finish
	ctx      context.Context
	abandon  context.CancelFunc
}

// source is what is known of one of Names.
type source struct {
	said          schema.Source
	supervisor    *supervisor // nil unless it is running
	begun, worked bool
	warned        bool
}

// New returns a Set that gives its records to log, and what the user should be told to warn.
func New(log func(record any), warn func(problems ...string)) *Set {
	s := &Set{log: log, warn: warn, sources: map[string]*source{}, arrivals: make(chan Arrival, 8), ending: make(chan struct{})}
	s.ctx, s.abandon = context.WithCancel(context.Background())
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

// Wish adds endpoints where there are none yet.
func (s *Set) Wish(e wire.Endpoints) {
	s.wishes = s.wishes.Or(e)
	s.reconcile()
}

// Arrivals is where the probes' readings come.
func (s *Set) Arrivals() <-chan Arrival { return s.arrivals }

// Take records one of Arrivals.
func (s *Set) Take(a Arrival) {
	if !s.end.IsZero() && a.at.After(s.end) {
		a.at = s.end // no record is later than the segment's end
	}
	switch {
	case a.over:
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

func (s *Set) finish(end time.Time, patience time.Duration) {
	defer s.abandon()
	s.end = end
	close(s.ending)
	if !s.await(patience) {
		for _, name := range Names() {
			if p := s.sources[name].supervisor; p != nil && p.asking.Load() {
				s.Take(Arrival{source: name, at: end, reply: failure("jobmon-probe gave no last reading in %v", patience)})
			}
		}
		s.abandon()
		s.await(reapWait)
	}
	s.sumUp()
}

// await reports whether every supervisor has ended in time.
func (s *Set) await(patience time.Duration) bool {
	deadline := time.After(patience)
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

// Try takes one reading of each source, as a logger would. It also returns the
// GPUs, and how many series were scraped.
func Try(config Config) (sources map[string]schema.Source, gpus []schema.GPU, series int) {
	sources = map[string]schema.Source{}
	s := New(func(record any) {
		switch r := record.(type) {
		case *schema.SourceChange:
			sources[r.Name] = r.Source
		case *schema.Scrape:
			series = len(r.Series)
		}
	}, func(...string) {})
	s.Start(config)
	s.finish(time.Now(), usualPace().patience)
	var sample schema.Sample
	s.Fill(&sample, time.Now())
	return sources, sample.GPUs, series
}

// say logs a source's state, if that has changed.
func (s *Set) say(state schema.Source) {
	known := s.sources[state.Name]
	if known.worked = known.worked || state.Status == schema.StatusOK; state == known.said {
		return
	}
	at := s.end
	if at.IsZero() {
		at = time.Now()
	}
	known.said = state
	s.log(&schema.SourceChange{Event: schema.EventSource, T: sampler.UnixSeconds(at), Source: state})
}

func (s *Set) unavailable(name, reason string) {
	s.say(schema.Source{Name: name, Status: schema.StatusUnavailable, Reason: reason})
}

func (s *Set) warnOnce(name, problem string) {
	if known := s.sources[name]; !known.warned {
		known.warned = true
		s.warn(problem)
	}
}
