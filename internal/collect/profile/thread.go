package profile

import (
	"bytes"
	"math"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/cpukind"
)

// maxSwitchRate is how often a thread may sleep in a second, and still be sampled. The kernel stops and starts
// the timer each time, which takes a microsecond or two and would slow a pipe's ping-pong by a third.
// From a tenth of that rate, it must also run for minRunSec between sleeps, as a shell that starts programs does not.
const (
	maxSwitchRate = 1000
	minRunSec     = 200e-6
)

// cpuTime is in seconds.
type cpuTime struct{ user, system float64 }

func (c cpuTime) total() float64 { return c.user + c.system }

func (c *cpuTime) add(more cpuTime, share float64) {
	c.user, c.system = c.user+more.user*share, c.system+more.system*share
}

// threadStat is what we use of /proc/PID/task/TID/stat.
type threadStat struct {
	cpuTime
	running, ended bool
	startSec       float64 // since boot
}

func parseThreadStat(text []byte) threadStat {
	state, rest := kernelfile.Field(text[bytes.LastIndexByte(text, ')')+1:])
	var field [23]uint64 // numbered as in proc(5)
	if kernelfile.Uints(rest, field[4:]) < len(field[4:]) {
		return threadStat{ended: true}
	}
	seconds := func(ticks uint64) float64 { return float64(ticks) * procfs.NsecPerTick / 1e9 }
	return threadStat{
		cpuTime: cpuTime{seconds(field[14]), seconds(field[15])}, startSec: seconds(field[22]),
		running: state[0] == 'R', ended: state[0] == 'Z' || state[0] == 'X',
	}
}

func (s threadStat) ageSec() float64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // every supported kernel has it
	return max(time.Duration(now.Nano()).Seconds()-s.startSec, 0.01)
}

// A sample is a rawSample whose addresses have been found in files.
type sample struct {
	at, caller   location
	afterSyscall bool
}

// A thread is one that is being watched.
type thread struct {
	tid      int
	process  *process
	statFile *kernelfile.File
	stat     threadStat
	ring     *ring // nil while it switches too often
	since    time.Time

	switches       uint64 // voluntary ones
	switchesAt     time.Time
	switchesCPUSec float64 // its CPU time when they were read
	cores          float64 // its recent CPU use
	drained        int     // samples at the last drain
	pending        []sample

	usage // in the current window
}

func threadPath(pid, tid int, name string) string {
	return procPath(pid, "task/"+strconv.Itoa(tid)+"/"+name)
}

// openThread returns nil if the thread has ended.
func openThread(p *process, tid int, buffer *kernelfile.Buffer) *thread {
	statFile, _ := kernelfile.Open(threadPath(p.pid, tid, "stat")) // a nil file reads as absent
	t := &thread{tid: tid, process: p, statFile: statFile}
	if t.stat = t.readStat(buffer); t.stat.ended {
		t.close()
		return nil
	}
	return t
}

func (t *thread) readStat(buffer *kernelfile.Buffer) threadStat {
	text, _ := buffer.Read(t.statFile) // no text parses as a thread that has ended
	return parseThreadStat(text)
}

// update adds the CPU time since the last review to the window, and returns it. The counters of a thread that has ended
// are gone, so it is taken to have kept its pace: for endedShare of the time if its process has ended too, else within that process's time.
func (t *thread) update(buffer *kernelfile.Buffer, elapsedSec, endedShare float64) (used cpuTime) {
	stat := t.readStat(buffer)
	if stat.ended {
		seconds := min(t.cores*elapsedSec, max(0, t.process.unwatchedSec))
		if t.process.clock == 0 {
			seconds = t.cores * elapsedSec * endedShare
		}
		t.stat.ended = true
		used.add(t.stat.cpuTime, seconds/max(t.stat.total(), 0.01))
	} else {
		used = cpuTime{max(0, stat.user-t.stat.user), max(0, stat.system-t.stat.system)}
		t.stat = stat
	}
	t.cpu.add(used, 1)
	t.cores = smooth(t.cores, used.total(), elapsedSec)
	return used
}

// switchesOften judges by the time since it was last asked, or by the thread's whole life.
func (t *thread) switchesOften(buffer *kernelfile.Buffer, now time.Time) bool {
	elapsedSec, ranSec := now.Sub(t.switchesAt).Seconds(), t.stat.total()-t.switchesCPUSec
	if t.switchesAt.IsZero() {
		elapsedSec, ranSec = max(t.stat.ageSec(), 2), math.Inf(1) // the start of a program, such as MPI_Init, is a burst of sleeps
	}
	text, _ := buffer.ReadPath(threadPath(t.process.pid, t.tid, "status")) // one that has ended is found out later
	before := t.switches
	t.switches, _ = kernelfile.Keyed(text, "voluntary_ctxt_switches:")
	t.switchesAt, t.switchesCPUSec = now, t.stat.total()
	return isTooOften(float64(t.switches)-float64(before), elapsedSec, ranSec)
}

func isTooOften(sleeps, elapsedSec, ranSec float64) bool {
	return sleeps > maxSwitchRate*elapsedSec || sleeps > maxSwitchRate/10*elapsedSec && ranSec < minRunSec*sleeps
}

// drain takes the ring's samples, and reports whether they fell off sharply, as when the thread has ended.
func (t *thread) drain(all files, now time.Time) (fell bool) {
	if t.ring == nil {
		return false
	}
	before, known := t.drained, len(t.pending)
	t.ring.drain(func(raw rawSample) {
		s := sample{at: t.process.locate(raw.address, all, now), afterSyscall: raw.afterSyscall}
		if s.at.file != nil && s.at.file.kind == cpukind.SystemLibrary {
			s.caller = t.process.space.caller(raw.stack)
		}
		t.pending = append(t.pending, s)
	})
	t.drained = len(t.pending) - known
	return before >= 6 && t.drained < before/2
}

// countPending names the pending samples and adds them to the window.
func (t *thread) countPending() {
	for _, s := range t.pending {
		call := cpukind.Call{Code: s.at.code()}
		if s.caller.file != nil {
			call.Caller = s.caller.code()
		}
		t.count(call, s.afterSyscall)
	}
	t.pending = t.pending[:0]
}

func (t *thread) stopSampling() {
	t.ring.close()
	t.ring, t.drained = nil, 0
}

func (t *thread) close() {
	t.stopSampling()
	t.statFile.Close()
}
