package procfs

import (
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// descriptorScans is the number of full scans in which a new process's descriptors are counted.
const descriptorScans = 3

// process is one member of a Scanner.
type process struct {
	pid              int
	statFile, ioFile *kernelfile.File // nil if the Scanner had no descriptors left
	stat             Stat
	io               [ioCounters]uint64
	fds              uint64
	memory           ProcessMemory
	inherited        uint64 // the most memory that it can have from its parent
	cpuNsec          int64  // its CPU clock, just before it was last read; 0 if not known
	thoroughNsec     int64  // the same, when it was last read thoroughly
	ran              uint64 // its own ticks between the last two scans
	scan             uint64 // the last scan that found it alive
	script           string
	cores            float32 // in use when it was last read
	fullScans        int32
	readable         bool // its I/O can be read, so it is the user's own
	readInFull       bool // its last reading was a full one
	hasMemory        bool // memory was read with it
	active           bool // its last reading differed from the one before
	role             role
}

func (s *Scanner) read(p *process, kept *kernelfile.File, name string) ([]byte, error) {
	if kept != nil {
		return s.buffer.Read(kept)
	}
	return s.buffer.ReadPath(s.fs.pidPath(p.pid, name))
}

// refresh reads p again. It reports false if p has gone, even where another
// process now has its PID.
func (s *Scanner) refresh(p *process, options ScanOptions) bool {
	if s.hasNotRun(p, options) {
		return true
	}
	text, err := s.read(p, p.statFile, "stat")
	if err != nil {
		return false
	}
	stat, err := parseStat(text)
	isNew := p.scan == 0
	if err != nil || !isNew && stat.StartTicks != p.stat.StartTicks {
		return false
	}
	// Only its memory can have changed if it has not run since all of it was read, and stat shows that.
	idle := p.cpuNsec != 0 && p.cpuNsec == p.thoroughNsec
	if isNew || stat != p.stat || options.Full && !idle {
		s.readIO(p)
	}
	if options.Memory && (!p.hasMemory || stat.RSSPages != p.stat.RSSPages || options.Full && !idle) {
		p.memory = s.readMemory(p)
	}
	p.hasMemory = options.Memory
	// Counting descriptors is expensive, and most are opened when a program starts.
	if p.readable && !idle && (isNew || options.Thorough || options.Full && p.fullScans < descriptorScans) {
		p.fds, p.thoroughNsec = countDescriptors(s.fs.pidPath(p.pid, "fd")), p.cpuNsec
	}
	if p.readInFull = options.Full; options.Full {
		p.fullScans++
	}
	if stat.comm != p.stat.comm || stat.stack != p.stat.stack && stat.stack != 0 { // one that is ending has no stack
		p.role = roleUnknown
	}
	p.stat, p.active = stat, !isNew && stat != p.stat
	return true
}

// hasNotRun reports whether p has used no CPU time since it was last read in full, and so cannot have
// changed. The check costs a fifth of a read, so it is skipped for a process that was active last
// time.
func (s *Scanner) hasNotRun(p *process, options ScanOptions) bool {
	if p.active || s.fs != "" { // another root's PIDs may not be this kernel's
		p.cpuNsec = 0
		return false
	}
	before := p.cpuNsec
	p.cpuNsec = CPUClock(p.pid).Nanoseconds()
	parent := s.known[p.stat.Parent]
	orphaned := parent != nil && parent.scan != s.scan
	return p.cpuNsec == before && before != 0 && !orphaned && !options.Thorough && (p.readInFull || !options.Full) &&
		(p.hasMemory || !options.Memory)
}

// CPUClock returns the CPU time of all of pid's threads, as the scheduler counts
// it, or 0 if pid has gone. /proc rounds it to 10 ms.
func CPUClock(pid int) time.Duration {
	var t unix.Timespec
	// The id is as clock_getcpuclockid(3) makes it. The call is raw as in kernelfile.OpenNonBlocking.
	_, _, _ = unix.RawSyscall(unix.SYS_CLOCK_GETTIME, uintptr(^pid<<3|2), uintptr(unsafe.Pointer(&t)), 0)
	return time.Duration(t.Nano())
}

// readIO keeps the last values of a process that can no longer be read.
func (s *Scanner) readIO(p *process) {
	text, err := s.read(p, p.ioFile, "io")
	if err != nil {
		return
	}
	p.readable = true
	for i, key := range [ioCounters]string{"read_bytes:", "write_bytes:", "syscr:", "syscw:", "rchar:", "wchar:"} {
		p.io[i], _ = kernelfile.Keyed(text, key)
	}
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
