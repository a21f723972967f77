package sampler

import (
	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// coreMeter knows which CPUs the job may use, and measures each of them.
type coreMeter struct {
	allowed []int

	perCPU []counter // v1
}

func (m *coreMeter) findAllowed(s *Sampler) {
	if m.allowed == nil {
		m.allowed = []int{}
	}
	if s.group.limits.CPUs != nil && !s.config.disables(schema.SourceCpuset) {
		m.allowed = s.group.limits.CPUs
		s.sources.set(s.group.source(schema.SourceCpuset, cgroup.Cpuset))
		return
	}
	if len(m.allowed) > 0 {
		return
	}
	// From outside the job, our own affinity says nothing about a job that has not started yet.
	if s.config.Outside && s.processes.usage.Procs == 0 && !s.InCgroup() {
		s.sources.unavailable(schema.SourceCpuset, s.group.whyNo("cpuset"))
		return
	}
	cpus, path := s.fs().Affinity()
	if cpus == nil {
		s.sources.unavailable(schema.SourceCpuset, s.group.whyNo("cpuset")+", and "+path+" lists no CPUs")
		return
	}
	m.allowed = cpus
	source := treeSource(schema.SourceCpuset, s.group.whyNo("cpuset"))
	source.Path = path
	s.sources.set(source)
}

// measure returns each CPU's use over the last dt seconds; 0 takes the baseline.
func (m *coreMeter) measure(s *Sampler, dt float64) []float64 {
	switch {
	case !s.enabled(schema.SourceCores):
	case !s.group.has(cgroup.CPU):
		s.sources.unavailable(schema.SourceCores, s.group.whyNo("CPU accounting"))
	case len(s.group.stats.PerCPUNsec) > 0:
		return m.fromGroup(s, dt)
	case m.perCPU == nil:
		return m.fromNode(s)
	}
	return []float64{}
}

func (m *coreMeter) fromGroup(s *Sampler, dt float64) []float64 {
	s.sources.set(s.group.source(schema.SourceCores, cgroup.CPU))
	pct := make([]float64, len(s.group.stats.PerCPUNsec))
	for id, nsec := range s.group.stats.PerCPUNsec {
		if id == len(m.perCPU) {
			m.perCPU = append(m.perCPU, counter{})
		}
		used := m.perCPU[id].observe(cgroup.Value{N: nsec, OK: true}, s.group.had[cgroup.CPU].ID, dt == 0)
		if dt > 0 {
			pct[id] = metric.Round(min(100*float64(used)/1e9/dt, 100), 1)
		}
	}
	return pct
}

// fromNode is for v2, which has no per-CPU counter. It counts everything that ran on the job's CPUs,
// including other jobs' processes.
func (m *coreMeter) fromNode(s *Sampler) []float64 {
	before, now, err := s.ticks.window(s)
	if s.ticks.absent {
		s.sources.unavailable(schema.SourceCores, err.Error())
		return []float64{}
	} else if err != nil {
		s.sources.set(schema.Source{Name: schema.SourceCores, Status: schema.StatusFailed, Reason: err.Error()})
		return []float64{}
	}
	s.sources.set(schema.Source{
		Name: schema.SourceCores, Status: schema.StatusOK, Scope: schema.ScopeCpuset, Path: "/proc/stat",
		Reason: "the job's cgroup has no counter for each CPU",
	})
	if len(before) == 0 || !s.InCgroup() {
		return []float64{}
	}
	pct := make([]float64, len(now))
	for _, id := range m.allowed {
		if id < len(now) && id < len(before) {
			pct[id] = busyShare(now[id].Since(before[id]))
		}
	}
	return pct
}
