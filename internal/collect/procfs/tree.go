package procfs

import (
	"fmt"
	"slices"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// longestLaunch is how long a fork is checked in every listing. After that only a thorough one does.
const longestLaunch = time.Minute

// A Tree finds a job's processes where there is no cgroup to list them: the
// descendants of its roots, and the owner's processes that carry the job's id.
// A process stays a member when it is orphaned.
type Tree struct {
	fs       FS
	variable string
	owner    int
	ownName  string // other loggers carry the job's id too
	roots    map[int]bool
	rooted   bool // there has been a root
	excluded map[int]bool
	groups   map[int]Stat // the roots that lead a process group

	seen      map[int]*pidState
	listing   uint32
	buffer    kernelfile.Buffer
	lister    *lister
	expecting bool  // a young fork may yet become a task
	members   []int // nil if they are to be worked out again
}

// pidState records whether a PID is a member, so that non-members are not read again.
type pidState struct {
	inode      uint64 // a new process at an old PID has a new one
	start      uint64
	checkedIn  uint32 // the listing in which it was last checked
	listing    uint32
	checks     uint8
	member     bool
	beforeExec bool
}

// NewTree returns a Tree with no roots. variable is "NAME=value", or empty.
func NewTree(fs FS, variable string, owner int) *Tree {
	return &Tree{
		fs: fs, variable: variable, owner: owner, ownName: OwnName(),
		roots: map[int]bool{}, excluded: map[int]bool{}, groups: map[int]Stat{}, seen: map[int]*pidState{},
		lister: newLister(fs),
	}
}

// AddRoot makes pid and its descendants members.
func (t *Tree) AddRoot(pid int) {
	if t.roots[pid] {
		return
	}
	t.roots[pid], t.rooted, t.members = true, true, nil
	if stat, err := t.fs.Stat(pid); err == nil && stat.Group == pid {
		t.groups[pid] = stat
	}
	for _, s := range t.seen {
		if !s.member {
			s.checks = 0
		}
	}
}

// Exclude keeps pid and its descendants out.
func (t *Tree) Exclude(pid int) {
	t.excluded[pid], t.members = true, nil
	if s := t.seen[pid]; s != nil {
		s.member = false
	}
}

// PIDs returns the members, in order. Unless thorough is true, it looks only for new processes, and
// relies on Prune to remove those that have ended.
func (t *Tree) PIDs(thorough bool) ([]int, error) {
	after, some := t.lister.newPIDs()
	if thorough {
		after = 0
	} else if !some && !t.expecting && t.members != nil {
		return t.members, nil
	}
	t.listing++
	t.expecting = false
	if err := t.lister.list(after, t.noteListed); err != nil {
		return nil, err
	}
	t.members = make([]int, 0, len(t.members))
	for pid, s := range t.seen {
		if thorough && s.beforeExec && !s.member {
			s.checks = min(s.checks, 1)
		}
		if s.listing != t.listing && pid > after {
			t.forget(pid)
		} else if (s.member || s.checks < 2) && t.isMember(pid) {
			t.members = append(t.members, pid)
		}
	}
	if len(t.seen) == 0 {
		return nil, fmt.Errorf("%s shows no process", t.fs.path("proc"))
	}
	slices.Sort(t.members)
	return t.members, nil
}

// Prune forgets the members that scanner, which has just scanned them, found to have ended.
func (t *Tree) Prune(scanner *Scanner) {
	if len(t.members) > len(scanner.known) {
		t.members = slices.DeleteFunc(t.members, func(pid int) bool {
			ended := scanner.known[pid] == nil && t.lister.loadavg != nil && CPUClock(pid) == 0
			if ended {
				t.forget(pid)
			}
			return ended
		})
	}
}

func (t *Tree) forget(pid int) {
	delete(t.seen, pid)
	delete(t.roots, pid)
	delete(t.excluded, pid)
}

// Close releases the file that is kept open.
func (t *Tree) Close() { t.lister.loadavg.Close() }

func (t *Tree) isMember(pid int) bool {
	s := t.seen[pid]
	if s == nil || t.excluded[pid] {
		return false
	}
	if !t.rooted && t.variable == "" {
		return false
	}
	// A task is forked before it is given the job's environment, so a non-member is checked a second time.
	if s.checks < 2 && s.checkedIn != t.listing {
		s.checks, s.checkedIn = s.checks+1, t.listing
		if stat, err := t.fs.readStat(pid, &t.buffer); err == nil {
			s.member = s.member && s.start == stat.StartTicks || t.belongs(pid, stat)
			s.start, s.beforeExec = stat.StartTicks, stat.beforeExec && t.variable != ""
			// pbs_mom's fork has neither the job's user nor its environment until the launch hooks have run.
			if s.beforeExec && !s.member && stat.Age() < longestLaunch {
				s.checks, t.expecting = 0, true
			}
		}
		if s.member || t.variable == "" {
			s.checks = 2
		}
	}
	return s.member
}

func (t *Tree) belongs(pid int, stat Stat) bool {
	if t.roots[pid] || t.isMember(stat.Parent) {
		return true
	}
	if t.excluded[stat.Parent] {
		return false
	}
	if t.isOrphanOfARoot(stat) {
		return true
	}
	var info syscall.Stat_t
	return t.variable != "" && stat.Name() != t.ownName && syscall.Stat(t.fs.pidPath(pid, ""), &info) == nil &&
		int(info.Uid) == t.owner && t.fs.HasVariable(pid, t.variable)
}

// isOrphanOfARoot uses the process group to recognise an orphan that was never seen with its parent.
// The group's other processes are the root's neighbours in a pipeline, and their children.
func (t *Tree) isOrphanOfARoot(stat Stat) bool {
	root, led := t.groups[stat.Group]
	if !led || stat.StartTicks < root.StartTicks {
		return false
	}
	parent, err := t.fs.readStat(stat.Parent, &t.buffer)
	return stat.Parent == 1 || err == nil && stat.Parent != root.Parent && parent.Group != stat.Group
}

func (t *Tree) noteListed(pid int, inode uint64) {
	s := t.seen[pid]
	if s == nil {
		s = &pidState{}
		t.seen[pid] = s
	}
	if s.inode != inode {
		s.inode, s.checks = inode, 0
	}
	s.listing = t.listing
}
