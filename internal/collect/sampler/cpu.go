package sampler

import (
	"math"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// cpuMeter keeps the job's CPU time: its cgroup's, else its processes'.
type cpuMeter struct {
	usage, user, system    counter
	userTicks, systemTicks uint64 // of the processes, as last seen

	measured, split       bool
	totalNsec, systemNsec uint64
	sampledNsec           uint64 // what the samples so far have given in cpu_pct_sum

	onlineCPUs   int
	watchedTicks uint64 // of the processes, at the last sample
}

func (m *cpuMeter) observe(s *Sampler, baseline bool) {
	switch {
	case !s.enabled(schema.SourceCPU):
	case s.group.has(cgroup.CPU):
		m.observeGroup(s, baseline)
	case s.processes.failure != "":
		s.sources.unavailable(schema.SourceCPU, s.group.whyNo("CPU accounting")+", and "+s.processes.failure)
	default:
		m.observeProcesses(s)
	}
}

func (m *cpuMeter) observeGroup(s *Sampler, baseline bool) {
	stats, cgroupID := &s.group.stats, s.group.had[cgroup.CPU].ID
	used := m.usage.observe(stats.CPUNsec, cgroupID, baseline)
	user := m.user.observe(stats.UserNsec, cgroupID, baseline)
	system := m.system.observe(stats.SystemNsec, cgroupID, baseline)
	// The total is exact, and the user and system times are coarse, so they are used only to divide the total.
	if user+system == 0 {
		user, system = m.user.last, m.system.last
	}
	if system > 0 {
		m.systemNsec += min(used, uint64(float64(used)*float64(system)/float64(user+system)))
	}
	m.totalNsec += used
	m.measured, m.split = m.measured || m.usage.known, m.user.known

	source := s.group.source(schema.SourceCPU, cgroup.CPU)
	if !m.usage.known {
		source.Status, source.Reason = schema.StatusFailed, "its CPU counter cannot be read"
	}
	s.sources.set(source)
}

func (m *cpuMeter) observeProcesses(s *Sampler) {
	totals := s.processes.usage.Totals
	user, system := totals[procfs.UserTicks]-m.userTicks, totals[procfs.SystemTicks]-m.systemTicks
	m.userTicks, m.systemTicks = totals[procfs.UserTicks], totals[procfs.SystemTicks]
	m.totalNsec += (user + system) * procfs.NsecPerTick
	m.systemNsec += system * procfs.NsecPerTick
	m.measured, m.split = true, true
	s.sources.set(treeSource(schema.SourceCPU, s.group.whyNo("CPU accounting")))
}

func (m *cpuMeter) fill(s *Sampler, sample *schema.Sample) {
	if !m.measured {
		return
	}
	seconds := func(nsec uint64) *float64 { return new(metric.Round(float64(nsec)/1e9, 6)) }
	sample.CPUUsageSec = seconds(m.totalNsec)
	if m.split {
		sample.CPUUserSec, sample.CPUSystemSec = seconds(m.totalNsec-m.systemNsec), seconds(m.systemNsec)
	}
	pct := 100 * float64(m.totalNsec-m.sampledNsec) / 1e9 / sample.DtSec
	if limit := m.limitPct(s, sample); pct > limit {
		pct, m.sampledNsec = limit, m.sampledNsec+uint64(limit/100*sample.DtSec*1e9)
	} else {
		m.sampledNsec = m.totalNsec
	}
	sample.CPUPctSum = metric.Round(pct, 2)
	sample.SystemCPUEfficiency = sample.CPUPctSum
	if cpus := len(sample.AllowedCPUs); cpus > 0 {
		sample.CPUEfficiencyPct = metric.Round(pct/float64(cpus), 2)
	}
}

// limitPct returns the most that the job's CPUs could do in a window. A scan of a process tree can find
// more, which was used earlier. The rest goes into the next samples, so that their rates add up to the total.
func (m *cpuMeter) limitPct(s *Sampler, sample *schema.Sample) float64 {
	limit := math.Inf(1)
	if s.group.has(cgroup.CPU) {
		return limit
	}
	watched := s.processes.usage.WatchedTicks - m.watchedTicks
	m.watchedTicks += watched
	// Processes that were seen to run can exceed the allowed CPUs, because one may widen its own affinity.
	if cpus := len(sample.AllowedCPUs); cpus > 0 {
		limit = 100 * max(float64(watched*procfs.NsecPerTick)/1e9/sample.DtSec, float64(cpus))
	}
	// Times are rounded to ticks, and a scan can run late.
	if m.onlineCPUs > 0 {
		limit = min(limit, 100*float64(m.onlineCPUs))
	}
	return limit
}

func treeSource(name, reason string) schema.Source {
	return schema.Source{Name: name, Status: schema.StatusOK, Scope: schema.ScopeProcessTree, Reason: reason}
}
