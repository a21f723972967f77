// Package procfs reads /proc: single processes, the totals of a job's processes, and the node's CPUs,
// memory, disks, network and NFS mounts. Every reader is given its root directory.
package procfs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
)

// NsecPerTick follows from USER_HZ, which is 100 on every architecture that Go supports.
const NsecPerTick = 10_000_000

// The kernel's PF_FORKNOEXEC and PF_KTHREAD.
const flagForkNoExec, flagKernelThread = 0x40, 0x200000

// FS is the directory that holds proc and sys. "" is the real root.
type FS string

func (fs FS) path(name string) string { return filepath.Join("/", string(fs), name) }

func (fs FS) pidPath(pid int, name string) string {
	return string(fs) + "/proc/" + strconv.Itoa(pid) + "/" + name
}

// Stat is what we use of /proc/PID/stat. It can be compared with ==.
type Stat struct {
	comm          [16]byte
	Zombie        bool
	state         byte // of its first thread, as in ps
	beforeExec    bool // it is a fork that still runs its parent's program
	Parent, Group int
	// StartTicks tells a process from a later one with the same PID.
	StartTicks uint64
	Threads    uint64
	RSSPages   uint64

	own, reaped cpuUsage
	stack       uint64 // the address of its stack, which changes when it runs another program
}

// cpuUsage is CPU time in ticks, and page faults.
type cpuUsage struct{ user, system, minor, major uint64 }

// Name returns the program's name, which the kernel cuts to 15 bytes.
func (s Stat) Name() string { return string(bytes.TrimRight(s.comm[:], "\x00")) }

// Age returns how long ago the process started.
func (s Stat) Age() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every supported kernel has it
	return time.Duration(now.Nano()) - time.Duration(s.StartTicks*NsecPerTick)
}

// OwnTicks returns its CPU time, without its children's.
func (s Stat) OwnTicks() uint64 { return s.own.user + s.own.system }

// Stat reads one process.
func (fs FS) Stat(pid int) (Stat, error) {
	var buffer kernelfile.Buffer
	return fs.readStat(pid, &buffer)
}

func (fs FS) readStat(pid int, buffer *kernelfile.Buffer) (Stat, error) {
	text, err := buffer.ReadPath(fs.pidPath(pid, "stat"))
	if err != nil {
		return Stat{}, err
	}
	stat, err := parseStat(text)
	if err != nil {
		return Stat{}, fmt.Errorf("parse %s: %w", fs.pidPath(pid, "stat"), err)
	}
	return stat, nil
}

// parseStat splits at the last ")": a name may hold that, spaces and newlines.
func parseStat(text []byte) (Stat, error) {
	opening, closing := bytes.IndexByte(text, '('), bytes.LastIndexByte(text, ')')
	if opening < 0 || closing < opening {
		return Stat{}, errors.New("no program name")
	}
	state, rest := kernelfile.Field(text[closing+1:])
	var field [29]uint64 // numbered as in proc(5)
	if kernelfile.Uints(rest, field[4:]) < len(field[4:25]) {
		return Stat{}, errors.New("too few fields")
	}
	stat := Stat{
		Zombie:     (state[0] == 'Z' || state[0] == 'X') && field[20] <= 1, // else only the first thread has ended
		state:      state[0],
		beforeExec: field[9]&(flagForkNoExec|flagKernelThread) == flagForkNoExec,
		Parent:     int(field[4]), Group: int(field[5]),
		Threads: field[20], StartTicks: field[22], RSSPages: field[24], stack: field[28],
		own:    cpuUsage{user: field[14], system: field[15], minor: field[10], major: field[12]},
		reaped: cpuUsage{user: field[16], system: field[17], minor: field[11], major: field[13]},
	}
	copy(stat.comm[:], text[opening+1:closing])
	return stat, nil
}

// Lineage returns pid and its ancestors, nearest first, without init.
func (fs FS) Lineage(pid int) []int {
	var line []int
	var buffer kernelfile.Buffer
	for pid > 1 && len(line) < 1000 { // reuse of a PID could make a loop
		stat, err := fs.readStat(pid, &buffer)
		if err != nil {
			break
		}
		line, pid = append(line, pid), stat.Parent
	}
	return line
}

// HasVariable reports whether pid was started with "NAME=value" in its environment. The rest of the
// environment is not examined or kept.
func (fs FS) HasVariable(pid int, variable string) bool {
	var buffer kernelfile.Buffer
	text, _ := buffer.ReadPath(fs.pidPath(pid, "environ")) // an unreadable one belongs to another user
	for entry := range bytes.SplitSeq(text, []byte{0}) {
		if string(entry) == variable {
			return true
		}
	}
	return false
}

// Variables returns the values that the names had in pid's environment when it started, or "". The
// rest of the environment is not examined or kept.
func (fs FS) Variables(pid int, names ...string) []string {
	var buffer kernelfile.Buffer
	text, _ := buffer.ReadPath(fs.pidPath(pid, "environ")) // an unreadable one belongs to another user
	values := make([]string, len(names))
	for entry := range bytes.SplitSeq(text, []byte{0}) {
		name, value, _ := bytes.Cut(entry, []byte{'='})
		for i := range names {
			if string(name) == names[i] {
				values[i] = string(value)
			}
		}
	}
	return values
}

// OwnName returns this program's name, as [Stat.Name] gives it.
func OwnName() string {
	stat, _ := FS("").Stat(os.Getpid()) // without /proc nothing has a name
	return stat.Name()
}
