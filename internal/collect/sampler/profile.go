package sampler

import (
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/profile"
	"github.com/jobmon/jobmon/schema"
)

const (
	// A window of the profile spans profileSamples samples and at least minProfileWindow. It spans half as many
	// at the start, so that a short job has several, and where that is still a minute.
	profileSamples   = 10
	minProfileWindow = 4500 * time.Millisecond
	// profileBytesPerSample keeps the profile under a tenth of the log, whose smallest samples take about 1,450 bytes.
	profileBytesPerSample = 130
	minProfileBytes       = 400
	maxProfileBytes       = 4000
	// termTimeout is short, because KILL may follow.
	termTimeout = 100 * time.Millisecond
)

// profileMeter runs the profiler in the background, since that reads the job's files and can block on them.
type profileMeter struct {
	profiler  *profile.Profiler // nil if it is not measured
	asyncRead asyncRead[profile.Result]
	maySample bool
	last      profile.Result
	ended     []any // windows that are yet to be logged

	ticked, updated, windowBegan time.Time
	interval                     time.Duration // between the last two ticks
	updatedNsec                  uint64        // the job's CPU time then
	samples                      int           // in the window
}

// StartProfile starts sampling the job's threads. It must be called after root has been given up,
// because the job chooses which files are opened.
func (s *Sampler) StartProfile() {
	m := &s.profile
	if !s.enabled(schema.SourceProfile) {
		return
	}
	var err error
	switch {
	case s.config.disables(schema.SourceProcesses) || s.config.disables(schema.SourceCPU):
		err = kernelfile.Fixable("it needs the sources cpu and processes", "take them out of --disable")
	case s.config.Sysroot != "":
		err = kernelfile.Absent("the processes under --sysroot may not be this kernel's", "leave out --sysroot")
	default:
		err = profile.Check()
		m.ticked, m.updated, m.windowBegan, m.last.WantsPIDs = s.now, s.now, s.now, true
		start := m.reading(s)
		start.PIDs = slices.Clone(s.processes.list(s, false))
		m.profiler, m.maySample = profile.New(start, err == nil), err == nil
		m.describe(s)
	}
	if err != nil {
		s.sources.ofNode(schema.SourceProfile, "", "", err)
	}
}

func (m *profileMeter) reading(s *Sampler) profile.Reading {
	return profile.Reading{Time: s.now, CPUSec: float64(s.cpu.totalNsec) / 1e9, SystemSec: float64(s.cpu.systemNsec) / 1e9}
}

// events updates the profiler, and returns the windows that have ended. One that is late for a tick comes with the next.
func (m *profileMeter) events(s *Sampler, occasion Occasion) (events []any) {
	if m.profiler == nil {
		return nil
	}
	timeout := map[Occasion]time.Duration{Mark: s.exactTimeout, Term: termTimeout, End: s.exactTimeout}[occasion]
	if occasion == Tick {
		m.samples, m.interval, m.ticked = m.samples+1, s.now.Sub(m.ticked), s.now
	}
	m.collect(timeout)
	if ends := m.windowEnds(s, occasion); !m.asyncRead.pending() && (ends || m.isDue(s)) {
		if m.update(s, ends, occasion == End); ends {
			m.collect(max(timeout, s.tickTimeout))
		}
	}
	m.describe(s)
	events, m.ended = m.ended, nil
	return events
}

func (m *profileMeter) windowEnds(s *Sampler, occasion Occasion) bool {
	length := s.now.Sub(m.windowBegan)
	switch {
	case occasion == Mark:
		return length >= time.Second // a flood of marks brings no flood of windows
	case occasion != Tick:
		return length > 0
	case length < minProfileWindow:
		return false
	case !m.last.Watching && m.jobIsBusy(s) && m.samples < profileSamples+2:
		return false // work has just begun, and its samples will stand for its start
	}
	return m.samples >= profileSamples || m.samples >= profileSamples/2 && (s.now.Sub(s.began) < 12*time.Second || length >= time.Minute)
}

// isDue allows about one update a second, and none while the job is idle.
func (m *profileMeter) isDue(s *Sampler) bool {
	return s.now.Sub(m.updated) >= min(s.now.Sub(s.began)/4, 900*time.Millisecond) && (m.last.Watching || m.jobIsBusy(s))
}

func (m *profileMeter) jobIsBusy(s *Sampler) bool {
	return time.Duration(s.cpu.totalNsec-m.updatedNsec) > s.now.Sub(m.updated)/100
}

func (m *profileMeter) update(s *Sampler, endsWindow, isLast bool) {
	r := m.reading(s)
	r.Interval, r.Last = max(m.interval, time.Second), isLast
	if m.last.WantsPIDs && m.jobIsBusy(s) {
		r.PIDs = append([]int{}, s.processes.list(s, false)...)
	}
	if endsWindow {
		r.WindowBytes = min(max(m.samples*profileBytesPerSample, minProfileBytes), maxProfileBytes)
		m.windowBegan, m.samples = s.now, 0
	}
	m.updated, m.updatedNsec = s.now, s.cpu.totalNsec
	m.asyncRead.start(func() profile.Result { return m.profiler.Update(r) })
}

func (m *profileMeter) collect(timeout time.Duration) {
	if result, ok := m.asyncRead.collect(timeout); ok {
		if m.last = result; result.Window != nil {
			m.ended = append(m.ended, result.Window)
		}
	}
}

func (m *profileMeter) describe(s *Sampler) {
	source := schema.Source{Name: schema.SourceProfile, Status: schema.StatusOK, Scope: schema.ScopeProcessTree, Reason: m.last.Caveat}
	switch {
	case !m.maySample:
		return
	case m.asyncRead.pendingFor(s.stuckAfter):
		source.Status, source.Reason = schema.StatusFailed, "one of the job's programs or libraries cannot be read; check its mount"
	case s.group.listsProcesses():
		source.Scope = schema.ScopeJob
	}
	s.sources.set(source)
}

func (m *profileMeter) close() {
	if m.profiler != nil {
		m.asyncRead.afterward(m.profiler.Close)
	}
}
