package cgroup

import (
	"bytes"

	"github.com/jobmon/jobmon/internal/kernelfile"
)

// nsecPerTick follows from USER_HZ, which is 100 on every architecture that Go supports.
const nsecPerTick = 10_000_000

func (r *Reader) openV1(c Controller) {
	switch c {
	case CPU:
		r.keep(c, func(text []byte, s *Stats) { s.CPUNsec = number(text) }, "cpuacct.usage")
		r.keep(c, parsePerCPU, "cpuacct.usage_percpu")
		r.keep(c, func(text []byte, s *Stats) {
			s.UserNsec, s.SystemNsec = keyed(text, "user").times(nsecPerTick), keyed(text, "system").times(nsecPerTick)
		}, "cpuacct.stat")
	case Quota:
		r.keep(c, func(text []byte, s *Stats) {
			s.ThrottledNsec, s.ThrottledPeriods = keyed(text, "throttled_time"), keyed(text, "nr_throttled")
		}, "cpu.stat")
	case Memory:
		r.openMemoryV1()
	case IO:
		r.keep(c, func(text []byte, s *Stats) { s.ReadBytes, s.WriteBytes = parseBlkio(text) }, IO.telltales(false)...)
		r.keep(c, func(text []byte, s *Stats) { s.ReadOps, s.WriteOps = parseBlkio(text) },
			"blkio.throttle.io_serviced_recursive", "blkio.throttle.io_serviced")
	}
}

func (r *Reader) openMemoryV1() {
	r.keep(Memory, func(text []byte, s *Stats) { s.MemoryBytes = number(text) }, "memory.usage_in_bytes")
	r.keep(Memory, func(text []byte, s *Stats) { s.SwapBytes = number(text).less(s.MemoryBytes) }, "memory.memsw.usage_in_bytes")
	r.keep(Memory, func(text []byte, s *Stats) { s.PeakBytes = number(text) }, "memory.max_usage_in_bytes")
	r.keep(Memory, parseMemoryStatV1, "memory.stat")
	r.keep(Memory, func(text []byte, s *Stats) { s.OOMKills = keyed(text, "oom_kill") }, "memory.oom_control")

	r.oom = newOOMTally(r.group.dirs[Memory].Path)
	r.parts = append(r.parts, func(s *Stats) {
		if below := r.oom.total(); below > 0 {
			s.OOMKills = Value{N: s.OOMKills.N + below, OK: true}
		}
	})
}

// parseMemoryStatV1 reads the total_ keys: the others leave out the steps.
func parseMemoryStatV1(text []byte, s *Stats) {
	s.splitMemory(keyed(text, "total_rss"), keyed(text, "total_cache"), keyed(text, "total_shmem"))
	// This is exact, where memsw less memory is two batched counters read apart.
	if swap := keyed(text, "total_swap"); swap.OK && s.SwapBytes.OK {
		s.SwapBytes = swap
	}
}

func parsePerCPU(text []byte, s *Stats) {
	for word, rest := kernelfile.Field(text); len(word) > 0; word, rest = kernelfile.Field(rest) {
		s.PerCPUNsec = append(s.PerCPUNsec, number(word).N)
	}
}

// parseBlkio adds up lines such as "8:0 Read 4096".
func parseBlkio(text []byte) (read, write Value) {
	read.OK, write.OK = true, true
	for line := range bytes.Lines(text) {
		_, rest := kernelfile.Field(line)
		switch kind, count := kernelfile.Field(rest); string(kind) {
		case "Read":
			read.N += number(count).N
		case "Write":
			write.N += number(count).N
		}
	}
	return read, write
}
