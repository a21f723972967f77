package procfs

import "github.com/jobmon/jobmon/internal/collect/kernelfile"

// ProcessMemory is memory from /proc/PID/status. A shared page counts once for each process that maps it.
type ProcessMemory struct {
	// WorkingBytes is anonymous, shared and locked memory. It includes neither of the next two.
	WorkingBytes, HugePageBytes, PageTableBytes, SwapBytes uint64

	sharedBytes uint64 // the shared memory in WorkingBytes
	fileBytes   uint64 // mapped file pages that are not in WorkingBytes
}

func (m *ProcessMemory) add(other ProcessMemory) {
	m.WorkingBytes += other.WorkingBytes
	m.HugePageBytes += other.HugePageBytes
	m.PageTableBytes += other.PageTableBytes
	m.SwapBytes += other.SwapBytes
}

func (s *Scanner) readMemory(p *process) ProcessMemory {
	status, _ := s.buffer.ReadPath(s.fs.pidPath(p.pid, "status")) // a process that has just ended has no memory
	return parseStatus(status)
}

// mayShare returns the most of p's working memory that other processes can have too: its shared
// memory, and in a fork, what it has from its parent.
func (s *Scanner) mayShare(p *process) uint64 {
	private := func(m ProcessMemory) uint64 { return m.WorkingBytes - min(m.sharedBytes, m.WorkingBytes) }
	if parent := s.known[p.stat.Parent]; parent != nil && p.stat.beforeExec {
		p.inherited = max(p.inherited, private(parent.memory)) // its siblings still share what the parent has freed
	}
	if !p.stat.beforeExec {
		return p.memory.sharedBytes
	}
	return p.memory.sharedBytes + min(p.inherited, private(p.memory))
}

// parseStatus is used instead of smaps, which would walk the page tables and stall the job.
func parseStatus(text []byte) ProcessMemory {
	size := func(key string) uint64 {
		kib, _ := kernelfile.Keyed(text, key)
		return kib << 10
	}
	// The kernel does not say which pages are locked, so as many as possible are assumed to be file pages.
	// Before Linux 4.5 there is no RssFile, and all resident memory counts.
	file := size("RssFile:")
	reclaimable := file - min(size("VmLck:"), file)
	resident := size("VmRSS:")
	return ProcessMemory{
		WorkingBytes: resident - min(reclaimable, resident), HugePageBytes: size("HugetlbPages:"),
		PageTableBytes: size("VmPTE:"), SwapBytes: size("VmSwap:"),
		sharedBytes: size("RssShmem:"), fileBytes: reclaimable,
	}
}
