package cgroup

import (
	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

func (r *Reader) openV2(c Controller) {
	switch c {
	case CPU, Quota:
		// One file serves both.
		if !r.hasCPUStat {
			r.hasCPUStat = true
			r.addFile(c, parseCPUStatV2, "cpu.stat")
		}
	case Memory:
		r.addFile(c, func(text []byte, s *Stats) { s.MemoryBytes = number(text) }, "memory.current")
		r.addFile(c, func(text []byte, s *Stats) { s.PeakBytes = number(text) }, "memory.peak")
		r.addFile(c, func(text []byte, s *Stats) { s.SwapBytes = number(text) }, "memory.swap.current")
		r.addFile(c, func(text []byte, s *Stats) { s.OOMKills = keyed(text, "oom_kill") }, "memory.events")
		if r.group.fromOutside {
			r.trackFinalOOMKills()
		}
		r.addFile(c, parseMemoryStatV2, "memory.stat")
	case IO:
		r.addFile(c, r.devices.parseV2, "io.stat")
	case Pressure:
		r.addFile(c, func(text []byte, s *Stats) { s.CPUSomeUsec = stallTime(text, "some") }, "cpu.pressure")
		r.addFile(c, func(text []byte, s *Stats) {
			s.MemorySomeUsec, s.MemoryFullUsec = stallTime(text, "some"), stallTime(text, "full")
		}, "memory.pressure")
		r.addFile(c, func(text []byte, s *Stats) {
			s.IOSomeUsec, s.IOFullUsec = stallTime(text, "some"), stallTime(text, "full")
		}, "io.pressure")
	}
}

func parseCPUStatV2(text []byte, s *Stats) {
	s.CPUNsec = keyed(text, "usage_usec").times(1000)
	s.UserNsec = keyed(text, "user_usec").times(1000)
	s.SystemNsec = keyed(text, "system_usec").times(1000)
	s.ThrottledNsec = keyed(text, "throttled_usec").times(1000)
	s.ThrottledPeriods = keyed(text, "nr_throttled")
}

func stallTime(text []byte, kind string) Value {
	line, _ := kernelfile.After(text, kind)
	return valueOf(kernelfile.NamedValue(line, "total"))
}
