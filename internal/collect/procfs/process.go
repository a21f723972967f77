package procfs

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// youngScans is how many full scans count a new process's descriptors.
const youngScans = 3

// process is one member of a Census.
type process struct {
	pid              int
	statFile, ioFile *kernelfile.File // nil once the Census has used up its descriptors
	stat             Stat
	io               [ioCounters]uint64
	fds              uint64
	working, swap    uint64
	cpuNsec          int64  // its CPU clock, just before it was last read; 0 if not known
	ran              uint64 // its own ticks between the last two scans
	scan             uint64 // the last scan that found it alive
	fullScans        int32
	readable         bool // its I/O can be read, so it is the user's own
	settled          bool // its last reading was a full one
	atWork           bool // its last reading differed from the one before
	whose            allegiance
}

func (c *Census) read(p *process, kept *kernelfile.File, name string) ([]byte, error) {
	if kept != nil {
		return c.buffer.Read(kept)
	}
	return c.buffer.ReadPath(c.fs.pidPath(p.pid, name))
}

// refresh reads p again. It reports false if p has gone, even where another
// process now has its PID.
func (c *Census) refresh(p *process, depth Depth) bool {
	if c.isAtRest(p, depth) {
		return true
	}
	text, err := c.read(p, p.statFile, "stat")
	if err != nil {
		return false
	}
	stat, err := parseStat(text)
	isNew := p.scan == 0
	if err != nil || !isNew && stat.StartTicks != p.stat.StartTicks {
		return false
	}
	if isNew || stat != p.stat || depth.Full {
		c.readIO(p)
	}
	if depth.Memory && (isNew || stat.RSSPages != p.stat.RSSPages || depth.Full) {
		c.readMemory(p)
	}
	// Descriptors are dear to count, and most are opened as a program starts.
	if p.readable && (isNew || depth.Thorough || depth.Full && p.fullScans < youngScans) {
		p.fds = countDescriptors(c.fs.pidPath(p.pid, "fd"))
	}
	if p.settled = depth.Full; depth.Full {
		p.fullScans++
	}
	if stat.comm != p.stat.comm {
		p.whose = unjudged
	}
	p.stat, p.atWork = stat, !isNew && stat != p.stat
	return true
}

// isAtRest reports whether p has not run since it was read in full, and so
// cannot have done anything. Asking that costs a fifth of reading it, and is
// wasted on one that is at work.
func (c *Census) isAtRest(p *process, depth Depth) bool {
	if p.atWork || c.fs != "" { // another root's PIDs may not be this kernel's
		p.cpuNsec = 0
		return false
	}
	before := p.cpuNsec
	p.cpuNsec = CPUClock(p.pid).Nanoseconds()
	parent := c.known[p.stat.Parent]
	orphaned := parent != nil && parent.scan != c.scan
	return p.cpuNsec == before && before != 0 && !orphaned && !depth.Thorough && (p.settled || !depth.Full)
}

// CPUClock returns the CPU time of all of pid's threads, as the scheduler counts
// it, or 0 if pid has gone. /proc rounds it to 10 ms.
func CPUClock(pid int) time.Duration {
	var t unix.Timespec
	// The id is as clock_getcpuclockid(3) makes it. The call is raw as in kernelfile.OpenPrompt.
	_, _, _ = unix.RawSyscall(unix.SYS_CLOCK_GETTIME, uintptr(^pid<<3|2), uintptr(unsafe.Pointer(&t)), 0)
	return time.Duration(t.Nano())
}

// readIO keeps the last figures of a process that can no longer be read.
func (c *Census) readIO(p *process) {
	text, err := c.read(p, p.ioFile, "io")
	if err != nil {
		return
	}
	p.readable = true
	for i, key := range [ioCounters]string{"read_bytes:", "write_bytes:", "syscr:", "syscw:", "rchar:", "wchar:"} {
		p.io[i], _ = kernelfile.Keyed(text, key)
	}
}

// readMemory uses status: smaps would walk the page tables and stall the job.
func (c *Census) readMemory(p *process) {
	text, _ := c.buffer.ReadPath(c.fs.pidPath(p.pid, "status"))
	anon, _ := kernelfile.Keyed(text, "RssAnon:")
	shared, _ := kernelfile.Keyed(text, "RssShmem:")
	swap, _ := kernelfile.Keyed(text, "VmSwap:")
	p.working, p.swap = (anon+shared)<<10, swap<<10
}

func countDescriptors(dir string) uint64 {
	// From Linux 6.2 the directory's size is the count. An ordinary directory has blocks.
	var info syscall.Stat_t
	if syscall.Stat(dir, &info) == nil && info.Size > 0 && info.Blocks == 0 && info.Mode&0o200 == 0 {
		return uint64(info.Size)
	}
	listing, err := os.Open(dir)
	if err != nil {
		return 0
	}
	defer listing.Close()
	names, _ := listing.Readdirnames(-1)
	return uint64(len(names))
}
