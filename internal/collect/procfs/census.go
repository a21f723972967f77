package procfs

import (
	"cmp"
	"slices"
	"syscall"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// spareDescriptors are left for everything but kept-open process files.
const spareDescriptors = 384

// Depth says how much a scan reads.
type Depth struct {
	// Full also reads processes that have run too little for their stat to show it.
	Full bool
	// Thorough is for a full scan. It also reads those that have not run at all,
	// whose memory can still be reclaimed, and counts all descriptors.
	Thorough bool
	Memory   bool // working memory and swap, for want of a memory cgroup
	// Baseline counts nothing that processes seen for the first time have done so far.
	Baseline bool
}

// Usage is a job's processes added up.
type Usage struct {
	// Totals run from the first scan, and include processes that have ended.
	Totals [counters]uint64

	// These leave out jobmon's own processes.
	Procs, Unreadable, Threads, Descriptors uint64
	RSSBytes, WorkingBytes, SwapBytes       uint64
}

// Member is a live process, as of the last scan.
type Member struct {
	PID int
	Stat
	// Own is true for a process that the user may read, unlike slurmstepd.
	Own bool
	// Task is true if its parent is not such a process: nothing that we can
	// read will inherit its counters.
	Task bool
}

// A Census follows a changing set of processes from scan to scan.
type Census struct {
	fs       FS
	buffer   kernelfile.Buffer
	known    map[int]*process
	order    []*process // oldest first
	reapers  map[int]bool
	ledger   ledger
	programs map[[16]byte]*Program
	ownName  string
	scan     uint64
	slots    int // processes whose files may yet be kept open
}

// NewCensus returns a Census with no members.
func NewCensus(fs FS) *Census {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) // else the usual limit stands
	return &Census{
		fs: fs, known: map[int]*process{}, reapers: map[int]bool{}, programs: map[[16]byte]*Program{}, ownName: OwnName(),
		slots: (int(min(limit.Cur, 2048)) - spareDescriptors) / 2,
	}
}

// CountOnlyChildrenOf leaves out pid's own use, but not what it reaps.
func (c *Census) CountOnlyChildrenOf(pid int) { c.reapers[pid] = true }

// Scan reads the processes pids, which are in order, and returns their usage.
func (c *Census) Scan(pids []int, depth Depth) Usage {
	c.scan++
	// Parents are read before their children. The other way round, a child
	// reaped in between would be seen both alive and in its parent's counters.
	for _, p := range c.order {
		before := c.entryOf(p)
		if _, listed := slices.BinarySearch(pids, p.pid); listed && c.refresh(p, depth) {
			c.count(p, before)
		}
	}
	c.buryTheDead()
	before := len(c.order)
	for _, pid := range pids {
		if c.known[pid] == nil {
			c.admit(pid, depth)
		}
	}
	slices.SortStableFunc(c.order[before:], func(a, b *process) int {
		return cmp.Compare(a.stat.StartTicks, b.stat.StartTicks)
	})
	c.ledger.settle()
	return c.usage()
}

func (c *Census) admit(pid int, depth Depth) {
	p := &process{pid: pid}
	if c.slots > 0 {
		// A file that does not open now is opened for each reading instead.
		if p.statFile, _ = kernelfile.Open(c.fs.pidPath(pid, "stat")); p.statFile != nil {
			p.ioFile, _ = kernelfile.Open(c.fs.pidPath(pid, "io"))
			c.slots--
		}
	}
	if !c.refresh(p, depth) {
		c.release(p)
		return
	}
	c.known[pid] = p
	c.order = append(c.order, p)
	var past ledgerEntry
	if depth.Baseline {
		past = c.entryOf(p)
	}
	c.count(p, past)
}

func (c *Census) entryOf(p *process) ledgerEntry { return entryOf(p, !c.reapers[p.pid]) }

// count adds what p has done since its counters were at from.
func (c *Census) count(p *process, from ledgerEntry) {
	now := c.entryOf(p)
	c.ledger.advance(from, now)
	p.ran = rise(from.own[UserTicks]+from.own[SystemTicks], now.own[UserTicks]+now.own[SystemTicks])
	p.scan = c.scan
}

func (c *Census) buryTheDead() {
	for _, p := range c.order {
		if p.scan != c.scan {
			if heir := c.heirOf(p); heir != nil {
				c.ledger.bequeath(c.entryOf(p), heir)
			}
		}
	}
	c.order = slices.DeleteFunc(c.order, func(p *process) bool {
		if p.scan == c.scan {
			return false
		}
		c.release(p)
		delete(c.known, p.pid)
		delete(c.reapers, p.pid)
		return true
	})
}

// heirOf returns p's nearest ancestor that is still a live member.
func (c *Census) heirOf(p *process) *process {
	for range len(c.order) {
		if p = c.known[p.stat.Parent]; p == nil || p.scan == c.scan {
			return p
		}
	}
	return nil
}

func (c *Census) release(p *process) {
	if p.statFile != nil {
		c.slots++
	}
	p.statFile.Close()
	p.ioFile.Close()
}

func (c *Census) usage() Usage {
	u := Usage{Totals: c.ledger.total}
	for _, p := range c.order {
		if p.whose == unjudged {
			p.whose = c.judge(p)
		}
		if p.whose != theJobs || c.reapers[p.pid] {
			continue
		}
		if c.tally(p); p.stat.Zombie {
			continue
		}
		u.Procs++
		u.Threads += p.stat.Threads
		u.Descriptors += p.fds
		u.RSSBytes += p.rssBytes()
		u.WorkingBytes += p.working
		u.SwapBytes += p.swap
		if !p.readable {
			u.Unreadable++
		}
	}
	return u
}

// Members lists the live processes, oldest first.
func (c *Census) Members() []Member {
	members := make([]Member, 0, len(c.order))
	for _, p := range c.order {
		if !p.stat.Zombie {
			parent := c.known[p.stat.Parent]
			members = append(members, Member{
				PID: p.pid, Stat: p.stat, Own: p.readable, Task: parent == nil || !parent.readable,
			})
		}
	}
	return members
}

// Close releases the files that are kept open.
func (c *Census) Close() {
	for _, p := range c.order {
		c.release(p)
	}
}
