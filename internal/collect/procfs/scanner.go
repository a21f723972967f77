package procfs

import (
	"cmp"
	"slices"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// spareDescriptors is how many descriptors are reserved for uses other than the processes' files.
const spareDescriptors = 384

// ScanOptions says how much a scan reads.
type ScanOptions struct {
	// Full also reads processes that have run too little for their stat to show it.
	Full bool
	// Thorough applies to a full scan. It also reads processes that have not run at all, whose memory can
	// still have been reclaimed, and it counts every process's descriptors.
	Thorough bool
	Memory   bool // also read ProcessMemory, for what the cgroup does not report
	// Baseline leaves out what new processes did before this scan.
	Baseline bool
	// SinceLast is the time since the previous scan.
	SinceLast time.Duration
}

// Usage is a job's processes added up.
type Usage struct {
	// Totals run from the first scan, and include processes that have ended.
	Totals [counters]uint64
	// WatchedTicks is the CPU time in Totals that a process was seen to use between two scans.
	WatchedTicks uint64

	// These leave out jobmon's own processes.
	Procs, Unreadable, Threads, Descriptors uint64
	RSSBytes                                uint64
	// Runnable processes run or wait for a CPU, and Blocked ones are in uninterruptible sleep. Each counts by its first thread.
	Runnable, Blocked uint64
	// MappedBytes is the file pages that the largest process had mapped at the last full scan.
	MappedBytes uint64
	// RecountedBytes is the most of WorkingBytes that can be pages that count more than once.
	RecountedBytes uint64
	ProcessMemory
}

// Member is a live process, as of the last scan.
type Member struct {
	PID int
	Stat
	// Own is true for a process that the user may read, unlike slurmstepd.
	Own bool
	// Task is true if the user may not read its parent. Its counters are then lost when it ends.
	Task bool
	// Jobmon is true for jobmon's own processes.
	Jobmon bool
}

// A Scanner adds up the usage of a changing set of processes, from scan to scan.
type Scanner struct {
	// Scripts tells interpreters apart by their scripts.
	Scripts bool

	attribution
	largest      largest
	fs           FS
	buffer       kernelfile.Buffer
	known        map[int]*process
	order        []*process // oldest first
	reapers      map[int]bool
	accumulator  accumulator
	programs     map[programKey]*Program
	ownName      string
	scan         uint64
	watchedTicks uint64
	slots        int // how many more processes may have their files kept open
}

// NewScanner returns a Scanner with no members.
func NewScanner(fs FS) *Scanner {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // on an error, assume the usual limit
	return &Scanner{
		fs: fs, known: map[int]*process{}, reapers: map[int]bool{}, programs: map[programKey]*Program{}, ownName: OwnName(),
		slots: (int(min(limit.Cur, 2048)) - spareDescriptors) / 2,
	}
}

// CountOnlyChildrenOf leaves out pid's own usage, but counts that of the children that it reaps.
func (s *Scanner) CountOnlyChildrenOf(pid int) { s.reapers[pid] = true }

// Scan reads the processes pids, which are in order, and returns their usage.
func (s *Scanner) Scan(pids []int, options ScanOptions) Usage {
	s.scan++
	// Parents are read before their children. In the other order, a child that is reaped between the two
	// reads would be counted twice: alive, and in its parent's counters.
	for _, p := range s.order {
		before := s.countersOf(p)
		if _, listed := slices.BinarySearch(pids, p.pid); listed && s.refresh(p, options) {
			s.count(p, before)
			s.watchedTicks += p.ran
		}
	}
	s.removeEnded(options.SinceLast)
	before := len(s.order)
	for _, pid := range pids {
		if s.known[pid] == nil {
			s.add(pid, options)
		}
	}
	sorting.Stable(s.order[before:], func(a, b *process) int {
		return cmp.Compare(a.stat.StartTicks, b.stat.StartTicks)
	})
	s.accumulator.finishScan()
	return s.usage(options)
}

func (s *Scanner) add(pid int, options ScanOptions) {
	p := &process{pid: pid}
	if s.slots > 0 {
		// A file that does not open now is opened for each reading instead.
		if p.statFile, _ = kernelfile.Open(s.fs.pidPath(pid, "stat")); p.statFile != nil {
			p.ioFile, _ = kernelfile.Open(s.fs.pidPath(pid, "io"))
			s.slots--
		}
	}
	if !s.refresh(p, options) {
		s.release(p)
		return
	}
	s.known[pid] = p
	s.order = append(s.order, p)
	var past counterSet
	if options.Baseline {
		past = s.countersOf(p)
	}
	s.count(p, past)
}

func (s *Scanner) countersOf(p *process) counterSet { return countersOf(p, !s.reapers[p.pid]) }

// count adds what p has done since its counters were at from.
func (s *Scanner) count(p *process, from counterSet) {
	now := s.countersOf(p)
	s.accumulator.advance(from, now)
	p.ran = increase(from.own[UserTicks]+from.own[SystemTicks], now.own[UserTicks]+now.own[SystemTicks])
	p.scan = s.scan
}

func (s *Scanner) removeEnded(interval time.Duration) {
	for _, p := range s.order {
		if p.scan != s.scan {
			s.noteEnd(p, interval)
			if parent := s.liveAncestor(p); parent != nil {
				s.accumulator.noteExit(s.countersOf(p), parent)
			}
		}
	}
	s.order = slices.DeleteFunc(s.order, func(p *process) bool {
		if p.scan == s.scan {
			return false
		}
		s.release(p)
		delete(s.known, p.pid)
		delete(s.reapers, p.pid)
		return true
	})
}

// liveAncestor returns p's nearest ancestor that is still a live member.
func (s *Scanner) liveAncestor(p *process) *process {
	for range len(s.order) {
		if p = s.known[p.stat.Parent]; p == nil || p.scan == s.scan {
			return p
		}
	}
	return nil
}

func (s *Scanner) release(p *process) {
	if p.statFile != nil {
		s.slots++
	}
	p.statFile.Close()
	p.ioFile.Close()
}

func (s *Scanner) usage(options ScanOptions) Usage {
	s.polled = s.polled[:0]
	u := Usage{Totals: s.accumulator.total, WatchedTicks: s.watchedTicks}
	var largest *process
	var mostShared uint64
	for _, p := range s.order {
		if s.seenTicks += p.ran; p.role == roleUnknown {
			p.role, p.script = s.roleOf(p), s.scriptOf(p)
		}
		if p.role != roleJob || s.reapers[p.pid] {
			continue
		}
		s.noteUse(p, options.SinceLast)
		if s.addToProgram(p); p.stat.Zombie {
			continue
		}
		u.Procs++
		u.Threads += p.stat.Threads
		u.Descriptors += p.fds
		u.RSSBytes += p.rssBytes()
		if p.hasMemory {
			u.add(p.memory)
			u.RecountedBytes, mostShared = u.RecountedBytes+s.mayShare(p), max(mostShared, p.memory.sharedBytes)
		}
		if largest == nil || p.stat.RSSPages > largest.stat.RSSPages {
			largest = p
		}
		switch p.stat.state {
		case 'R':
			u.Runnable++
		case 'D', 'I': // Lustre's client waits in the second, which adds nothing to the load
			u.Blocked++
		}
		if options.Full {
			s.addAffinity(p)
		}
		if !p.readable {
			u.Unreadable++
		}
	}
	if options.Full {
		s.largest.examine(s, largest)
	}
	if options.Full && len(s.polled) > 0 && s.polled[0].ran > 0 {
		s.addWaiting(s.polled[0].process)
	}
	u.MappedBytes, u.RecountedBytes = s.largest.fileBytes, u.RecountedBytes-mostShared
	return u
}

// Members lists the live processes, oldest first.
func (s *Scanner) Members() []Member {
	members := make([]Member, 0, len(s.order))
	for _, p := range s.order {
		if !p.stat.Zombie {
			parent := s.known[p.stat.Parent]
			members = append(members, Member{
				PID: p.pid, Stat: p.stat, Own: p.readable, Task: parent == nil || !parent.readable, Jobmon: p.role != roleJob,
			})
		}
	}
	return members
}

// Close releases the files that are kept open.
func (s *Scanner) Close() {
	for _, p := range s.order {
		s.release(p)
	}
}
