package cgroup

import (
	"bytes"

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
		r.addFile(c, func(text []byte, s *Stats) {
			s.splitMemory(keyed(text, "anon"), keyed(text, "file"), keyed(text, "shmem"))
		}, "memory.stat")
	case IO:
		r.addFile(c, parseIOStat, "io.stat")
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

// parseIOStat adds up the devices. An empty file is a job with no I/O yet.
func parseIOStat(text []byte, s *Stats) {
	total := func(key string) Value {
		sum := Value{OK: true}
		for line := range bytes.Lines(text) {
			n, _ := kernelfile.NamedValue(line, key)
			sum.N += n
		}
		return sum
	}
	s.ReadBytes, s.WriteBytes, s.ReadOps, s.WriteOps = total("rbytes"), total("wbytes"), total("rios"), total("wios")
}

func stallTime(text []byte, kind string) Value {
	line, _ := kernelfile.After(text, kind)
	return valueOf(kernelfile.NamedValue(line, "total"))
}
