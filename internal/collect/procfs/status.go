package procfs

import "github.com/jobmon/jobmon/internal/collect/kernelfile"

// ProcessMemory is memory from /proc/PID/status. A shared page counts once for each process that maps it.
type ProcessMemory struct {
	// WorkingBytes is anonymous, shared and locked memory. It includes neither of the next two.
	WorkingBytes, HugePageBytes, PageTableBytes, SwapBytes uint64
}

func (m *ProcessMemory) add(other ProcessMemory) {
	m.WorkingBytes += other.WorkingBytes
	m.HugePageBytes += other.HugePageBytes
	m.PageTableBytes += other.PageTableBytes
	m.SwapBytes += other.SwapBytes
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
	}
}
