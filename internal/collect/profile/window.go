package profile

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// maxKernelPerSample bounds the kernel time that one sample at the end of a system call stands for, in samples.
	// A thread's page faults and long writes are then not put down to a few calls of poll.
	maxKernelPerSample = 80
	// One rank's share of MPI needs this much CPU time, and a few samples even if most of that was in the kernel.
	minRankSec, minRankSamples = 0.8, 4
	// maxCalls bounds the functions that a window counts. Further ones count for their file.
	maxCalls = 512
)

// calls is an amount for each piece of code.
type calls map[cpukind.Call]float64

func (c *calls) add(call cpukind.Call, amount float64) {
	if *c == nil {
		*c = calls{}
	}
	if _, known := (*c)[call]; !known && len(*c) >= maxCalls {
		call = cpukind.Call{File: call.File}
	}
	(*c)[call] += amount
}

// usage is what one thread did in a window.
type usage struct {
	cpu     cpuTime
	samples int
	user    calls // samples
	system  calls // those of them that show who makes system calls, as calls of the kernel
}

func (u *usage) count(call cpukind.Call, afterSyscall bool) {
	u.samples++
	if u.user.add(call, 1); afterSyscall || cpukind.PollsSockets(cmp.Or(call.Caller.File, call.File)) {
		kernel := cpukind.Call{File: schema.FileKernel, Caller: cmp.Or(call.Caller, call.Code)}
		if call.Kind() == cpukind.ThreadWait && kernel.Kind() == cpukind.Kernel {
			kernel.Caller = call.Code // sched_yield waits, whoever calls it
		}
		u.system.add(kernel, 1)
	}
}

// nextWindow keeps half of the samples of system calls, which are too rare for one window always to have one.
func (u *usage) nextWindow() {
	maps.DeleteFunc(u.system, func(_ cpukind.Call, n float64) bool { return n < 0.5 })
	for call := range u.system {
		u.system[call] /= 2
	}
	*u = usage{system: u.system}
}

// spread divides the thread's CPU time over its samples. The kernel's time goes to the code that made system calls.
func (u *usage) spread(visit func(call cpukind.Call, seconds float64)) {
	if u.samples == 0 {
		visit(cpukind.Call{File: schema.FileUnknown}, u.cpu.user)
	}
	perSample, syscalls := u.cpu.user/float64(max(u.samples, 1)), 0.0
	for call, n := range u.user {
		visit(call, n*perSample)
	}
	for _, n := range u.system {
		syscalls += n
	}
	perSyscall := maxKernelPerSample * perSample
	if syscalls > 0 {
		perSyscall = min(perSyscall, u.cpu.system/syscalls)
	}
	for call, n := range u.system {
		visit(call, n*perSyscall)
	}
	visit(cpukind.Call{File: schema.FileKernel}, u.cpu.system-syscalls*perSyscall)
}

// A window adds up the threads that were watched in one stretch of time.
type window struct {
	began             time.Time
	cpuSec, systemSec float64 // the job's, when it began
	// knownSec is the CPU time of the busy processes, whose threads the watched ones stand for.
	knownSec    float64
	busyThreads int

	major, minor stratum
	samples      int
	mpiLibrary   string
	rankMPIPct   []float64
}

// A stratum is the CPU time of some threads.
type stratum struct {
	seconds calls
	cpu     cpuTime
	threads int
}

func newWindow(r Reading) window {
	return window{began: r.Time, cpuSec: r.CPUSec, systemSec: r.SystemSec}
}

// add takes over what a thread has done.
func (w *window) add(t *thread, isMajor bool) {
	s := &w.minor
	if isMajor {
		s = &w.major
	}
	s.cpu.add(t.cpu, 1)
	s.threads, w.samples, w.mpiLibrary = s.threads+1, w.samples+t.samples, cmp.Or(w.mpiLibrary, t.process.mpiLibrary)
	mpiSec := 0.0
	t.spread(func(call cpukind.Call, seconds float64) {
		call.InMPIJob = t.process.mpiLibrary != ""
		call, kind := simplify(call)
		if s.seconds.add(call, seconds); kind == cpukind.MPI {
			mpiSec += seconds
		}
	})
	isRank := t.tid == t.process.pid && (mpiSec > 0 || slices.ContainsFunc(t.process.space, func(m mapping) bool { return m.file.kind == cpukind.MPI }))
	if isRank && t.samples >= minRankSamples && t.cpu.total() >= minRankSec && len(w.rankMPIPct) < maxThreads {
		w.rankMPIPct = append(w.rankMPIPct, math.Round(100*mpiSec/t.cpu.total()))
	}
	t.nextWindow()
}

// simplify leaves out as much of the caller as makes no difference to the kind, to keep the log small.
func simplify(call cpukind.Call) (cpukind.Call, cpukind.Kind) {
	kind := call.Kind()
	for _, caller := range []cpukind.Code{{}, {File: call.Caller.File}} {
		if simpler := (cpukind.Call{Code: call.Code, Caller: caller, InMPIJob: call.InMPIJob}); simpler.Kind() == kind {
			call = simpler
			break
		}
	}
	call.InMPIJob = false
	return call, kind
}

// event returns nil if the job was idle.
func (w *window) event(r Reading) *schema.ProfileWindow {
	cpuSec := r.CPUSec - w.cpuSec
	if cpuSec < max(0.05, minCores/2*r.Time.Sub(w.began).Seconds()) {
		return nil
	}
	event := emptyEvent(w.began, r.Time)
	slices.Sort(w.rankMPIPct)
	event.Samples, event.MPILibrary, event.RankMPIPct = uint64(w.samples), w.mpiLibrary, w.rankMPIPct
	addFiles(event, w.estimate(cpuSec, r.SystemSec-w.systemSec), r.WindowBytes)
	return event
}

// estimate divides the job's CPU time. Minor threads stand for all busy threads that were not watched.
// The rest went to processes that were never seen, and only its share in the kernel is known.
func (w *window) estimate(cpuSec, systemSec float64) (all calls) {
	majorScale, minorScale := 1.0, 1.0
	if minorSec := w.minor.cpu.total(); minorSec > 0 {
		mostScale := 2 * float64(w.busyThreads-w.major.threads) / float64(w.minor.threads)
		minorScale = max(1, min((min(w.knownSec, cpuSec)-w.major.cpu.total())/minorSec, mostScale))
	}
	if sum := w.major.cpu.total() + minorScale*w.minor.cpu.total(); sum > cpuSec {
		majorScale, minorScale = cpuSec/sum, minorScale*cpuSec/sum
	}
	var seen cpuTime
	add := func(s *stratum, scale float64) {
		seen.add(s.cpu, scale)
		for call, seconds := range s.seconds {
			all.add(call, seconds*scale)
		}
	}
	add(&w.major, majorScale)
	add(&w.minor, minorScale)
	// What a thread did unwatched is split as its whole life was, which the page faults of its start can dominate.
	// Kernel time that samples put down to a caller is left alone: a process tree's system time can be found late.
	kernel := cpukind.Call{File: schema.FileKernel}
	if excess := min(seen.system-systemSec, all[kernel]); systemSec > 0 && excess > 0 && seen.user > 0 {
		for call := range all {
			if call.File != schema.FileKernel {
				all[call] *= 1 + excess/seen.user
			}
		}
		all[kernel] -= excess
		seen = cpuTime{seen.user + excess, seen.system - excess}
	}
	restSec := max(0, cpuSec-seen.total())
	kernelSec := min(restSec, max(0, systemSec-seen.system))
	all.add(kernel, kernelSec)
	all.add(cpukind.Call{File: schema.FileUnknown}, restSec-kernelSec)
	return all
}

func emptyEvent(began, ended time.Time) *schema.ProfileWindow {
	return &schema.ProfileWindow{
		Event: schema.EventProfile, T: float64(ended.UnixMilli()) / 1000, DtSec: metric.Round(ended.Sub(began).Seconds(), 3),
	}
}
