package cgroup

import (
	"bytes"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// nsecPerTick follows from USER_HZ, which is 100 on every architecture that Go supports.
const nsecPerTick = 10_000_000

func (r *Reader) openV1(c Controller) {
	switch c {
	case CPU:
		r.addFile(c, func(text []byte, s *Stats) { s.CPUNsec = number(text) }, "cpuacct.usage")
		r.addFile(c, parsePerCPU, "cpuacct.usage_percpu")
		r.addFile(c, func(text []byte, s *Stats) {
			s.UserNsec, s.SystemNsec = keyed(text, "user").times(nsecPerTick), keyed(text, "system").times(nsecPerTick)
		}, "cpuacct.stat")
	case Quota:
		r.addFile(c, func(text []byte, s *Stats) {
			s.ThrottledNsec, s.ThrottledPeriods = keyed(text, "throttled_time"), keyed(text, "nr_throttled")
		}, "cpu.stat")
	case Memory:
		r.openMemoryV1()
	case IO:
		r.openBlkio()
	}
}

func (r *Reader) openBlkio() {
	var noDevice bool // both files list the same ones, and most jobs on a shared file system touch none
	r.addFile(IO, func(text []byte, s *Stats) {
		s.ReadBytes, s.WriteBytes = r.devices.parseV1(text, readBytes, writeBytes)
		noDevice = bytes.HasPrefix(text, []byte("Total"))
	}, IO.markerFiles(false)...)
	parseOps := func(text []byte, s *Stats) { s.ReadOps, s.WriteOps = r.devices.parseV1(text, readOps, writeOps) }
	if r.addFile(IO, parseOps, "blkio.throttle.io_serviced_recursive", "blkio.throttle.io_serviced") {
		r.skipLastFileIf(func(s *Stats) bool {
			if noDevice {
				parseOps(nil, s)
			}
			return noDevice
		})
	}
}

func (r *Reader) openMemoryV1() {
	r.addFile(Memory, func(text []byte, s *Stats) { s.MemoryBytes = number(text) }, "memory.usage_in_bytes")
	r.addFile(Memory, func(text []byte, s *Stats) { s.PeakBytes = number(text) }, "memory.max_usage_in_bytes")
	var countsSwap bool // without memsw's files, memory.stat may still show a swap of 0
	r.addFile(Memory, func(text []byte, s *Stats) { parseMemoryStatV1(text, s, countsSwap) }, "memory.stat")
	parseMemsw := func(text []byte, s *Stats) { s.SwapBytes = number(text).minus(s.MemoryBytes) }
	if countsSwap = r.addFile(Memory, parseMemsw, "memory.memsw.usage_in_bytes"); countsSwap {
		// memory.stat's swap is exact, while this is the difference of two approximate counters.
		r.skipLastFileIf(func(s *Stats) bool { return s.SwapBytes.OK })
	}
	r.addFile(Memory, func(text []byte, s *Stats) { s.OOMKills = keyed(text, "oom_kill") }, "memory.oom_control")

	r.oom = newOOMCounter(r.group.dirs[Memory].Path)
	r.readers = append(r.readers, func(s *Stats) {
		if below := r.oom.total(); below > 0 {
			s.OOMKills = Value{N: s.OOMKills.N + below, OK: true}
		}
	})
}

func parsePerCPU(text []byte, s *Stats) {
	for word, rest := kernelfile.Field(text); len(word) > 0; word, rest = kernelfile.Field(rest) {
		s.PerCPUNsec = append(s.PerCPUNsec, number(word).N)
	}
}
