package sampler

import (
	"time"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/steps"
	"github.com/jobmon/jobmon/schema"
)

// stepMeter measures the job's steps, under a scheduler that has them.
type stepMeter struct {
	tracker *steps.Tracker // nil if they are not measured
	logged  time.Time
}

func (m *stepMeter) open(s *Sampler) {
	if s.config.Scheduler.Steps.CgroupPrefix != "" && s.enabled(schema.SourceSteps) {
		m.tracker = steps.NewTracker(s.fs(), s.config.Scheduler, !s.config.disables(DisableScripts))
	}
}

func (m *stepMeter) read(s *Sampler, exact bool) {
	if m.tracker == nil {
		return
	}
	if m.logged.IsZero() {
		m.logged = s.now
	}
	var job steps.Job
	if g := &s.group; g.reader != nil {
		job = steps.Job{Reader: g.reader, Dir: g.group.Dir(cgroup.Procs), CPUNsec: g.stats.CPUNsec, WorkingBytes: g.stats.WorkingBytes, Scanned: s.processes.scanned.Equal(s.now)}
	}
	m.tracker.Read(job, s.now, exact || m.isDue(s.now))
	if s.group.listsProcesses() {
		s.sources.set(s.group.source(schema.SourceSteps, cgroup.Procs))
	} else {
		s.sources.unavailable(schema.SourceSteps, s.group.whyNo("list of processes"))
	}
}

func (m *stepMeter) isDue(now time.Time) bool { return now.Sub(m.logged) >= eventsEvery }

func (m *stepMeter) event(s *Sampler, occasion Occasion) *schema.Steps {
	last := occasion == Term || occasion == End
	if m.tracker == nil || !last && !m.isDue(s.now) && !m.tracker.IsFull() {
		return nil
	}
	m.logged = s.now
	event := m.tracker.Take(s.now, last)
	if event != nil {
		event.T = UnixSeconds(s.now)
	}
	return event
}
