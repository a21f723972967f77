package profile

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/base/sorting"
)

// maxLooks bounds the threads that one search reads.
const maxLooks = 48

func (p *Profiler) isWatched(process *process) bool {
	return slices.ContainsFunc(p.threads, func(t *thread) bool { return t.process == process })
}

// isMajor reports whether a thread does so much of the job's work that it is always watched, and stands only for itself.
func (p *Profiler) isMajor(t *thread) bool { return t.cores > p.cores/float64(p.slots) }

// release stops watching a thread. What it did stays in the window.
func (p *Profiler) release(t *thread) {
	p.window.add(t, p.isMajor(t))
	p.drop(t)
}

func (p *Profiler) drop(t *thread) {
	t.close()
	p.threads = slices.DeleteFunc(p.threads, func(other *thread) bool { return other == t })
	if !p.isWatched(t.process) {
		t.process.space = nil
	}
}

// hasUnwatchedWork allows for the threads' counters, which move in steps of 10 ms.
func (p *Profiler) hasUnwatchedWork(process *process) bool {
	return !process.denied && process.cores >= minCores && (!p.isWatched(process) || process.unwatchedSec > 0.05*max(1, process.cores*p.elapsedSec))
}

// fillSlots looks for busy threads. The processes take turns, after those that do much of the job's work unwatched.
func (p *Profiler) fillSlots(now time.Time) {
	if len(p.threads) >= p.slots {
		return
	}
	waiting := slices.DeleteFunc(slices.Clone(p.processes.busy), func(process *process) bool { return !p.hasUnwatchedWork(process) })
	major := func(process *process) float64 {
		if cores := process.unwatchedSec / p.elapsedSec; cores > 2*p.cores/float64(p.slots) {
			return cores
		}
		return 0
	}
	// Neighbouring ranks often do like work, so the first turns are spread over all of them.
	scatter := func(process *process) uint32 { return uint32(process.pid) * 2654435761 }
	sorting.Stable(waiting, func(a, b *process) int {
		return cmp.Or(cmp.Compare(major(b), major(a)), a.searched.Compare(b.searched), cmp.Compare(scatter(a), scatter(b)))
	})
	looks := maxLooks
	for i, process := range waiting {
		if free := p.slots - len(p.threads); free > 0 && looks > 0 {
			looks -= p.search(process, max(1, free/(len(waiting)-i)), looks, now)
		}
	}
}

// search watches up to wanted threads of a process, and returns how many it looked at.
func (p *Profiler) search(process *process, wanted, maxLooks int, now time.Time) (looks int) {
	process.searched = now
	for _, tid := range process.threadIDs() {
		if wanted == 0 || looks == maxLooks || process.denied {
			break
		}
		if slices.ContainsFunc(p.threads, func(t *thread) bool { return t.tid == tid }) {
			continue
		}
		process.lastTID, looks = tid, looks+1
		t := openThread(process, tid, &p.buffer)
		if t == nil {
			continue
		}
		if busy := t.stat.running || t.stat.total() >= max(0.02, minCores*t.stat.ageSec()); busy && p.watch(t, now) {
			wanted--
		} else {
			t.close()
		}
	}
	return looks
}

func (p *Profiler) watch(t *thread, now time.Time) bool {
	if !t.switchesOften(&p.buffer, now) && !p.startSampling(t) {
		return false
	}
	process := t.process
	if process.space == nil {
		process.readMaps(p.files, now)
	}
	// Its samples will also stand for the time that it ran in this window before it was found.
	if earlier := min(t.stat.total(), process.unwatchedSec, now.Sub(p.window.began).Seconds()); earlier > 0 {
		t.cpu.add(t.stat.cpuTime, earlier/t.stat.total())
		process.unwatchedSec -= earlier
	}
	t.since, t.cores = now, min(1, process.cores)
	p.threads = append(p.threads, t)
	return true
}

func (p *Profiler) startSampling(t *thread) bool {
	var err error
	if t.ring, err = openRing(t.tid, p.period()); err == nil || errors.Is(err, unix.ESRCH) {
		return err == nil
	}
	t.process.denied = true
	switch {
	case !errors.Is(err, unix.EACCES):
		p.caveat = cmp.Or(p.caveat, "a process could not be sampled: "+err.Error())
	case t.process.cores >= 0.5: // every job has helpers of root's, such as slurmstepd
		p.caveat = cmp.Or(p.caveat, "a busy process may not be sampled, because it has another user or group, or is not dumpable")
	}
	return false
}

// period is long enough that a ring does not fill between two updates.
func (p *Profiler) period() time.Duration {
	period := basePeriod
	if p.cores > maxThreads/2 {
		period *= 2 // many threads give enough samples
	}
	// A whole multiple of basePeriod keeps clear of round numbers too.
	return max(period, (p.interval/(ringSamples*3/4)/basePeriod+1)*basePeriod)
}

// adjust stops watching a thread that is idle, and samples it only while that is cheap.
func (p *Profiler) adjust(t *thread, used cpuTime, now time.Time) {
	// Switching takes system time, so a thread with little need not be asked.
	inKernel := used.system > 0.01*max(p.elapsedSec, 1.5)
	switch {
	case t.stat.ended, t.cores < minCores/2 && now.Sub(t.since) >= reviewEvery:
		p.release(t)
	case inKernel && t.switchesOften(&p.buffer, now):
		t.stopSampling()
	case t.ring == nil || t.ring.period*ringSamples < p.interval:
		if t.stopSampling(); !p.startSampling(t) {
			p.release(t)
		}
	}
	if !inKernel {
		t.switchesAt = now // else a burst of switches would be averaged over the quiet time before it
	}
}
