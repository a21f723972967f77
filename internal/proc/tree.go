package proc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"github.com/jobmon/jobmon/internal/kernelfile"
)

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

	seen    map[int]*sighting
	listing uint64
	buffer  kernelfile.Buffer
	entries []byte

	members   []int
	loadavg   *kernelfile.File
	latestPID uint64
	calm      int // calls for which latestPID has stood
}

// sighting is the verdict on a PID, kept so that strangers are not read again.
type sighting struct {
	inode   uint64 // a new process at an old PID has a new one
	start   uint64
	member  bool
	looks   int
	judged  uint64 // the listing in which it was last looked at
	listing uint64
}

// NewTree returns a Tree with no roots. variable is "NAME=value", or empty.
func NewTree(fs FS, variable string, owner int) *Tree {
	t := &Tree{
		fs: fs, variable: variable, owner: owner, ownName: OwnName(),
		roots: map[int]bool{}, excluded: map[int]bool{}, groups: map[int]Stat{}, seen: map[int]*sighting{},
		entries: make([]byte, 32<<10),
	}
	if fs == "" { // another's latest PID may be of another namespace, or made up
		t.loadavg, _ = kernelfile.OpenPrompt("/proc/loadavg")
	}
	return t
}

// AddRoot makes pid and its descendants members.
func (t *Tree) AddRoot(pid int) {
	if t.roots[pid] {
		return
	}
	t.roots[pid], t.rooted, t.calm = true, true, 0
	if stat, err := t.fs.Stat(pid); err == nil && stat.Group == pid {
		t.groups[pid] = stat
	}
	for _, s := range t.seen {
		if !s.member {
			s.looks = 0
		}
	}
}

// Exclude keeps pid and its descendants out.
func (t *Tree) Exclude(pid int) {
	t.excluded[pid], t.calm = true, 0
	if s := t.seen[pid]; s != nil {
		s.member = false
	}
}

// PIDs returns the members, in order. Unless fresh, some may have ended.
func (t *Tree) PIDs(fresh bool) ([]int, error) {
	if t.nothingWasStarted() && !fresh {
		return t.members, nil
	}
	t.listing++
	if err := t.list(); err != nil {
		return nil, err
	}
	var pids []int
	for pid, s := range t.seen {
		if s.listing != t.listing {
			delete(t.seen, pid)
			delete(t.roots, pid)
			delete(t.excluded, pid)
		} else if t.isMember(pid) {
			pids = append(pids, pid)
		}
	}
	if len(t.seen) == 0 {
		return nil, fmt.Errorf("%s shows no process", t.fs.path("proc"))
	}
	slices.Sort(pids)
	t.members = pids
	return pids, nil
}

// nothingWasStarted saves listing /proc, which costs most on a node of many
// CPUs, for their kernel threads. It must hold for three listings, since a process has
// its PID before it is listed, and a stranger gets a second look.
func (t *Tree) nothingWasStarted() bool {
	text, _ := t.buffer.Read(t.loadavg) // without it there is no telling
	var column [5]uint64                // the last is the latest PID
	kernelfile.Uints(text, column[:])
	if t.calm++; column[4] != t.latestPID || column[4] == 0 {
		t.latestPID, t.calm = column[4], 0
	}
	return t.calm >= 3
}

// Close releases the file that is kept open.
func (t *Tree) Close() { t.loadavg.Close() }

func (t *Tree) isMember(pid int) bool {
	s := t.seen[pid]
	if s == nil || t.excluded[pid] {
		return false
	}
	if !t.rooted && t.variable == "" {
		return false
	}
	// A task is forked before it is given the job's environment, so a
	// stranger gets a second look.
	if s.looks < 2 && s.judged != t.listing {
		s.looks, s.judged = s.looks+1, t.listing
		if stat, err := t.fs.readStat(pid, &t.buffer); err == nil {
			s.member = s.member && s.start == stat.StartTicks || t.belongs(pid, stat)
			s.start = stat.StartTicks
		}
		if s.member || t.variable == "" {
			s.looks = 2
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
		int(info.Uid) == t.owner && t.fs.Carries(pid, t.variable)
}

// isOrphanOfARoot knows an orphan that was never seen with its parent by its
// process group. The others there are the root's neighbours in a pipeline, and their children.
func (t *Tree) isOrphanOfARoot(stat Stat) bool {
	root, led := t.groups[stat.Group]
	if !led || stat.StartTicks < root.StartTicks {
		return false
	}
	parent, err := t.fs.readStat(stat.Parent, &t.buffer)
	return stat.Parent == 1 || err == nil && stat.Parent != root.Parent && parent.Group != stat.Group
}

// list reads the directory itself, as package os does not give inode numbers.
func (t *Tree) list() error {
	dir, err := os.Open(t.fs.path("proc"))
	if err != nil {
		return err
	}
	defer dir.Close()
	for {
		n, err := syscall.ReadDirent(int(dir.Fd()), t.entries)
		if err != nil {
			return &fs.PathError{Op: "list", Path: dir.Name(), Err: err}
		}
		if n == 0 {
			return nil
		}
		for rest := t.entries[:n]; len(rest) > 0; { // struct linux_dirent64
			size := binary.NativeEndian.Uint16(rest[16:])
			name, _, _ := bytes.Cut(rest[19:size], []byte{0})
			if pid, ok := kernelfile.Uint(name); ok {
				t.sight(int(pid), binary.NativeEndian.Uint64(rest))
			}
			rest = rest[size:]
		}
	}
}

func (t *Tree) sight(pid int, inode uint64) {
	s := t.seen[pid]
	if s == nil {
		s = &sighting{}
		t.seen[pid] = s
	}
	if s.inode != inode {
		s.inode, s.looks = inode, 0
	}
	s.listing = t.listing
}
