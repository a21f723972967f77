package sampler

import (
	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/schema"
)

// groupTotals are the cgroup's counters that need nothing but a baseline.
type groupTotals struct {
	throttled, throttledPeriods, oomKills           counter
	readBytes, writeBytes, readOps, writeOps        counter
	cpuSome, memorySome, memoryFull, ioSome, ioFull counter
}

func (t *groupTotals) observe(s *Sampler, baseline bool) {
	stats := &s.group.stats
	observe := func(c *counter, v cgroup.Value, from cgroup.Controller) {
		c.observe(v, s.group.had[from].ID, baseline)
	}
	observe(&t.throttled, stats.ThrottledNsec, cgroup.Quota)
	observe(&t.throttledPeriods, stats.ThrottledPeriods, cgroup.Quota)
	observe(&t.oomKills, stats.OOMKills, cgroup.Memory)
	observe(&t.readBytes, stats.ReadBytes, cgroup.IO)
	observe(&t.writeBytes, stats.WriteBytes, cgroup.IO)
	observe(&t.readOps, stats.ReadOps, cgroup.IO)
	observe(&t.writeOps, stats.WriteOps, cgroup.IO)
	observe(&t.cpuSome, stats.CPUSomeUsec, cgroup.Pressure)
	observe(&t.memorySome, stats.MemorySomeUsec, cgroup.Pressure)
	observe(&t.memoryFull, stats.MemoryFullUsec, cgroup.Pressure)
	observe(&t.ioSome, stats.IOSomeUsec, cgroup.Pressure)
	observe(&t.ioFull, stats.IOFullUsec, cgroup.Pressure)

	describe := func(name string, from cgroup.Controller, read bool, lacking string) {
		switch {
		case !s.enabled(name):
		case read:
			s.sources.set(s.group.source(name, from))
		default:
			s.sources.unavailable(name, s.group.whyNo(lacking))
		}
	}
	describe(schema.SourceBlockIO, cgroup.IO, t.readBytes.known, "I/O controller")
	describe(schema.SourcePressure, cgroup.Pressure, t.cpuSome.known || t.memorySome.known || t.ioSome.known, "pressure counters")
}

// CgroupTotals returns the cgroup's own counters at the last reading, with no baseline taken off.
func (s *Sampler) CgroupTotals() schema.CgroupTotals {
	stats := s.group.stats
	totals := schema.CgroupTotals{
		MemPeakBytes: optional(stats.PeakBytes), CgroupIOReadBytes: optional(stats.ReadBytes), CgroupIOWriteBytes: optional(stats.WriteBytes),
	}
	if stats.CPUNsec.OK {
		totals.CPUCoreSeconds = new(float64(stats.CPUNsec.N/1000) / 1e6)
	}
	return totals
}

func (t *groupTotals) fill(sample *schema.Sample) {
	sample.CPUThrottledSec, sample.CPUThrottledPeriods = t.throttled.seconds(1e9), t.throttledPeriods.count()
	sample.OOMKills = t.oomKills.count()
	sample.CgroupIOReadBytes, sample.CgroupIOWriteBytes = t.readBytes.count(), t.writeBytes.count()
	sample.CgroupIOReadOps, sample.CgroupIOWriteOps = t.readOps.count(), t.writeOps.count()
	sample.CPUPressureSomeSec = t.cpuSome.seconds(1e6)
	sample.MemPressureSomeSec, sample.MemPressureFullSec = t.memorySome.seconds(1e6), t.memoryFull.seconds(1e6)
	sample.IOPressureSomeSec, sample.IOPressureFullSec = t.ioSome.seconds(1e6), t.ioFull.seconds(1e6)
}
