package sampler

import (
	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/schema"
)

// memoryMeter keeps the job's peak since the baseline. The kernel's peak covers
// the cgroup's whole life, so it counts only once it has risen.
type memoryMeter struct {
	kernelPeak counter
	peak       cgroup.Value
}

func (m *memoryMeter) observe(s *Sampler, baseline bool) {
	switch {
	case !s.enabled(schema.SourceMemory):
	case s.group.has(cgroup.Memory):
		stats := &s.group.stats
		if m.kernelPeak.observe(stats.PeakBytes, s.group.had[cgroup.Memory].ID, baseline) > 0 {
			m.peak.N = max(m.peak.N, stats.PeakBytes.N)
		}
		m.peak = cgroup.Value{N: max(m.peak.N, stats.MemoryBytes.N), OK: m.peak.OK || stats.MemoryBytes.OK}
		source := s.group.source(schema.SourceMemory, cgroup.Memory)
		if !m.peak.OK {
			source.Status, source.Reason = schema.StatusFailed, "its memory use cannot be read"
		}
		s.sources.set(source)
	case s.processes.failure != "":
		s.sources.unavailable(schema.SourceMemory, s.group.whyNo("memory controller")+", and "+s.processes.failure)
	default:
		s.sources.set(treeSource(schema.SourceMemory, s.group.whyNo("memory controller")))
	}
}

func (m *memoryMeter) fill(s *Sampler, sample *schema.Sample) {
	if s.config.disables(schema.SourceMemory) {
		return
	}
	sample.SwapBytes = s.processes.usage.SwapBytes
	if !s.group.has(cgroup.Memory) {
		sample.MemWorkingBytes = optional(cgroup.Value{N: s.processes.usage.WorkingBytes, OK: s.processes.failure == ""})
		return
	}
	stats := &s.group.stats
	sample.CgroupMemBytes, sample.CgroupMemPeakBytes = optional(stats.MemoryBytes), optional(m.peak)
	sample.MemWorkingBytes, sample.MemCacheBytes = optional(stats.WorkingBytes), optional(stats.CacheBytes)
	sample.CgroupSwapBytes, sample.MemLimitBytes = optional(stats.SwapBytes), s.MemoryLimit()
	if stats.SwapBytes.OK {
		sample.SwapBytes = stats.SwapBytes.N
	}
}
