package profile

import (
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
)

// A process is one that has been seen to use CPU time lately.
type process struct {
	pid   int
	clock time.Duration
	read  time.Time
	cores float64
	// unwatchedSec is its CPU time, between the last two reviews, in threads that were not watched.
	unwatchedSec float64

	searched time.Time // when its threads were last looked at
	lastTID  int       // where that search stopped
	threads  int       // how many it found
	denied   bool      // the kernel does not let us sample it

	space      addressSpace // only while one of its threads is watched
	mpiLibrary string
	mapsRead   time.Time
	mapsReads  int
}

// smooth returns the CPU use over the last few seconds. That of a shorter time would be mostly noise.
func smooth(cores, usedSec, elapsedSec float64) float64 {
	earlierSec := max(0, reviewEvery.Seconds()-elapsedSec)
	return (cores*earlierSec + usedSec) / (earlierSec + elapsedSec)
}

// readMaps is limited, as it briefly holds a lock that the process needs to map memory.
func (p *process) readMaps(all files, now time.Time) {
	if space := all.readMaps(p.pid); space != nil {
		p.space, p.mpiLibrary = space, space.mpiLibrary()
	}
	p.mapsRead, p.mapsReads = now, p.mapsReads+1
}

// locate reads the mappings again for an address that is in none, since the process may have loaded a library
// or started another program. One that keeps making code is read ever less often.
func (p *process) locate(address uint64, all files, now time.Time) location {
	at := p.space.locate(address)
	if at.file == nil && now.Sub(p.mapsRead) > time.Duration(min(max(p.mapsReads-4, 0), 30))*time.Second {
		p.readMaps(all, now)
		at = p.space.locate(address)
	}
	return at
}

// threadIDs lists the threads, beginning after the one at which the last search stopped.
func (p *process) threadIDs() (tids []int) {
	const maxListed = 4096
	dir, err := os.Open(procPath(p.pid, "task"))
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(maxListed) // the process may end meanwhile
	for _, name := range names {
		if tid, err := strconv.Atoi(name); err == nil {
			tids = append(tids, tid)
		}
	}
	slices.Sort(tids)
	next, _ := slices.BinarySearch(tids, p.lastTID+1)
	p.threads = len(tids)
	return slices.Concat(tids[next:], tids[:next])
}

// processList finds the job's busy processes by their CPU clocks, which cost far less to read than /proc.
type processList struct {
	busy []*process
	// pids are all of the job's processes at the last listing, in order, and clocks their CPU time then.
	pids   []int
	clocks []time.Duration
	listed time.Time
}

// update reads the busy processes, forgets those that no longer are, and returns the CPU time that they have used.
// The clock of one that has ended is gone, and endedSec is what those would have used at their earlier pace.
func (l *processList) update(now time.Time, isWatched func(*process) bool) (usedSec, endedSec float64) {
	l.busy = slices.DeleteFunc(l.busy, func(p *process) bool {
		clock := procfs.CPUClock(p.pid)
		if clock == 0 && p.clock > 0 {
			endedSec += p.cores * now.Sub(p.read).Seconds()
		}
		p.unwatchedSec = max(0, clock-p.clock).Seconds()
		p.cores, p.clock, p.read = smooth(p.cores, p.unwatchedSec, now.Sub(p.read).Seconds()), clock, now
		usedSec += p.unwatchedSec
		if i, listed := slices.BinarySearch(l.pids, p.pid); listed {
			l.clocks[i] = clock
		}
		return (p.cores < minCores/2 || clock == 0) && !isWatched(p)
	})
	return usedSec, endedSec
}

// threads counts the threads of the busy processes, as far as they have been listed.
func (l *processList) threads() (n int) {
	for _, p := range l.busy {
		n += max(1, p.threads)
	}
	return n
}

// list reads the clocks of pids, and adds those that have become busy. It returns the CPU time that those have used.
func (l *processList) list(pids []int, now time.Time) (usedSec float64) {
	clocks, recentSec, self := make([]time.Duration, len(pids)), min(now.Sub(l.listed), reviewEvery).Seconds(), os.Getpid()
	for i, pid := range pids {
		clocks[i] = procfs.CPUClock(pid)
		used := clocks[i]
		if j, known := slices.BinarySearch(l.pids, pid); known {
			used -= l.clocks[j]
		}
		// The list is read soon after unknown work appears, so that work is taken to be recent.
		cores := used.Seconds() / recentSec
		if l.listed.IsZero() || pid == self || cores < minCores || len(l.busy) == maxBusy ||
			slices.ContainsFunc(l.busy, func(p *process) bool { return p.pid == pid }) {
			continue
		}
		p := &process{pid: pid, clock: clocks[i], read: now, cores: cores, unwatchedSec: used.Seconds()}
		l.busy, usedSec = append(l.busy, p), usedSec+p.unwatchedSec
	}
	l.pids, l.clocks, l.listed = pids, clocks, now
	return usedSec
}
