package probe

import (
	"slices"

	"github.com/jobmon/jobmon/internal/collect/gpumask"
	"github.com/jobmon/jobmon/internal/collect/probe/wire"
	"github.com/jobmon/jobmon/internal/collect/sampler"
	"github.com/jobmon/jobmon/schema"
)

// reconcile starts each probe that is wanted and not running, and logs why the others are not started.
func (s *Set) reconcile() {
	if !s.started || s.ctx.Err() != nil {
		return
	}
	s.config.Endpoints = s.config.Or(s.added)
	for i, reconcile := range []func(){s.reconcileGPUs, s.reconcileDCGM, s.reconcileScrape} {
		if name := Names()[i]; slices.Contains(s.config.Disabled, name) {
			s.setState(schema.Source{Name: name, Status: schema.StatusDisabled})
		} else {
			reconcile()
		}
	}
}

func (s *Set) reconcileGPUs() {
	g, running := &s.gpus, s.sources[schema.SourceGPU].supervisor
	switch {
	case running != nil:
		running.request.Store(g.request(&s.config))
	case len(g.masks) > 0 && (s.end.IsZero() || !s.sources[schema.SourceGPU].wasStarted):
		timing := defaultTiming()
		timing.every = s.config.GPUInterval
		s.supervise(g.request(&s.config), timing)
	case s.sources[schema.SourceGPU].wasStarted:
	case g.assigned != nil:
		s.unavailable(schema.SourceGPU, "CUDA_VISIBLE_DEVICES names no GPU")
	case s.config.NoGPU != "":
		s.unavailable(schema.SourceGPU, s.config.NoGPU)
	}
}

func (s *Set) reconcileDCGM() {
	switch gpu := s.sources[schema.SourceGPU].logged; {
	case s.sources[schema.SourceDCGM].wasStarted:
	case s.config.DCGM == "":
		s.setNotRequested(schema.SourceDCGM)
	case len(s.gpus.known) > 0:
		s.supervise(&wire.Request{Source: schema.SourceDCGM, URL: string(s.config.DCGM)}, defaultTiming())
	case gpu.Status != "":
		s.unavailable(schema.SourceDCGM, "no GPU is measured")
	}
}

func (s *Set) reconcileScrape() {
	switch url := s.config.Scrape; {
	case s.sources[schema.SourceScrape].wasStarted:
	case url == "":
		s.setNotRequested(schema.SourceScrape)
	case !s.config.Leads && !url.IsLoopback():
		s.unavailable(schema.SourceScrape, "only the job's first node scrapes a URL that is not loopback")
	default:
		s.supervise(&wire.Request{Source: schema.SourceScrape, URL: string(url), Match: s.config.ScrapeMatch}, defaultTiming())
	}
}

func (s *Set) setNotRequested(name string) {
	if !s.config.Withheld {
		s.unavailable(name, "--"+name+" was not given")
	}
}

// finishSources logs a state for each source that has none yet, and warns about an endpoint that never gave a reading.
func (s *Set) finishSources() {
	if !s.started {
		return
	}
	for _, name := range Names() {
		switch known := s.sources[name]; {
		case known.logged.Status == "" && name == schema.SourceGPU && !known.wasStarted:
			s.unavailable(name, "no process of the job was seen, so its GPUs are unknown")
		case known.logged.Status == "" && name == schema.SourceDCGM && s.config.DCGM != "":
			s.unavailable(name, "no GPU is measured")
		case known.logged.Status == "":
			s.unavailable(name, "--"+name+" was not given")
		case name != schema.SourceGPU && !known.worked && (known.logged.Status == schema.StatusFailed || known.probeUnusable):
			s.warnOnce(name, "--"+name+" gave nothing: "+known.logged.Reason)
		}
	}
}

// setEndpointState ignores a failure of the last reading, because the application has usually ended by then.
func (s *Set) setEndpointState(a Arrival, url wire.Endpoint) {
	state := schema.Source{Name: a.source, Status: a.reply.Status, Path: url.Public(), Reason: a.reply.Reason}
	if state.Status == schema.StatusOK {
		state.Scope = schema.ScopeJob
	} else if !s.end.IsZero() && s.sources[a.source].worked {
		return
	}
	s.setState(state)
}

func (s *Set) takeScrape(a Arrival) {
	// The first answer is logged even if it is empty: it shows that what comes later began at zero.
	first := a.reply.Status == schema.StatusOK && !s.sources[a.source].worked
	s.setEndpointState(a, s.config.Scrape)
	if first || len(a.reply.Series) > 0 {
		s.log(&schema.Scrape{Event: schema.EventApp, T: sampler.UnixSeconds(a.at), Series: append([]schema.ScrapedSeries{}, a.reply.Series...)})
	}
}

func (s *Set) takeWork(a Arrival) {
	if a.reply.Status == schema.StatusOK {
		s.gpus.work.take(a.reply.Work, a.at)
		if !slices.ContainsFunc(s.gpus.known, func(uuid string) bool { return a.reply.Work[uuid].WorkSource != "" }) {
			a.reply.Status, a.reply.Reason = schema.StatusUnavailable, "it lists none of the job's GPUs; is it this node's?"
		}
	}
	s.setEndpointState(a, s.config.DCGM)
}

func (s *Set) takeGPUs(a Arrival) {
	g, state := &s.gpus, schema.Source{Name: schema.SourceGPU, Status: a.reply.Status, Reason: a.reply.Reason}
	switch state.Status {
	case schema.StatusOK:
		g.take(a, &s.config)
		state = g.state(a.reply.Reason, &s.config)
	case schema.StatusUnavailable:
		if a.reply.ProbeUnusable && slices.ContainsFunc(a.masks, gpumask.Mask.Narrows) {
			s.warnOnce(schema.SourceGPU, "GPUs are not measured: "+state.Reason)
		}
		g.resolved(a.masks)
	default:
		s.warnOnce(schema.SourceGPU, "some GPU readings are missing: "+state.Reason)
	}
	s.setState(state)
	for _, xid := range a.reply.XIDs {
		xid.Event, xid.T = schema.EventXID, sampler.UnixSeconds(a.at)
		s.log(&xid)
	}
	if report := g.health.report(a, g.latest, !s.end.IsZero()); report != nil {
		s.log(report)
	}
}
