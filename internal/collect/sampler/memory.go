package sampler

import (
	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/sysfs"
	"github.com/jobmon/jobmon/schema"
)

// memoryMeter keeps the job's peak since the baseline. The kernel's peak covers
// the cgroup's whole life, so it counts only once it has risen.
type memoryMeter struct {
	kernelPeak counter
	peak       cgroup.Value
	hugePages  *sysfs.HugePages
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

// minKernelBytes is the kernel memory from which the processes' page tables are worth reading.
const minKernelBytes = 32 << 20

// needsProcesses reports whether a scan must read each process's memory, because the cgroup leaves some out.
func (m *memoryMeter) needsProcesses(s *Sampler) bool {
	stats := &s.group.stats
	return !stats.SwapBytes.OK || unreportedKernelBytes(stats) >= minKernelBytes || !stats.HugePageBytes.OK && m.hugePages.UsedBytes() > 0
}

// unreportedKernelBytes is the most that page tables can take in a cgroup that does not report them.
func unreportedKernelBytes(stats *cgroup.Stats) uint64 {
	if stats.PageTableBytes.OK {
		return 0
	}
	known := stats.WorkingBytes.N - stats.HugePageBytes.N + stats.CacheBytes.N
	return stats.MemoryBytes.N - min(known, stats.MemoryBytes.N)
}

// processHugePages returns the huge pages that the processes mapped at the last scan. The node's
// total limits that, since a shared page counts for each process, and some may have been freed since.
func (m *memoryMeter) processHugePages(s *Sampler) uint64 {
	if s.processes.usage.HugePageBytes == 0 {
		return 0
	}
	return min(s.processes.usage.HugePageBytes, m.hugePages.UsedBytes())
}

func (m *memoryMeter) fill(s *Sampler, sample *schema.Sample) {
	if s.config.disables(schema.SourceMemory) {
		return
	}
	usage := &s.processes.usage
	sample.SwapBytes = usage.SwapBytes
	if !s.group.has(cgroup.Memory) {
		working := usage.WorkingBytes + usage.PageTableBytes + m.processHugePages(s)
		if s.processes.failure == "" {
			sample.MemWorkingBytes, sample.MemReusedBytes, sample.MemRecountedBytes = &working, new(usage.MappedBytes), new(usage.RecountedBytes)
		}
		return
	}
	stats := &s.group.stats
	working := stats.WorkingBytes
	working.N += min(usage.PageTableBytes, unreportedKernelBytes(stats))
	if !stats.HugePageBytes.OK {
		working.N += m.processHugePages(s)
	}
	sample.CgroupMemBytes, sample.CgroupMemPeakBytes = optional(stats.MemoryBytes), optional(m.peak)
	sample.MemWorkingBytes, sample.MemCacheBytes = optional(working), optional(stats.CacheBytes)
	// A file that was cached before the job began is charged to someone else, and shows only in the processes.
	sample.MemReusedBytes = optional(cgroup.Value{N: max(stats.ReusedBytes.N, usage.MappedBytes), OK: working.OK})
	sample.CgroupSwapBytes, sample.MemLimitBytes = optional(stats.SwapBytes), s.MemoryLimit()
	if stats.SwapBytes.OK {
		sample.SwapBytes = stats.SwapBytes.N
	}
}
