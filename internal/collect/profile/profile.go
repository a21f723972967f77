// Package profile samples where a job's threads spend their CPU time, with no privilege and no change to the job.
//
// It gives a few of the busiest threads a perf_event timer, maps each sampled address to a file and a function, and
// weights the samples by the threads' own CPU counters. Those counters also give the time in the kernel, which an
// ordinary user may not sample. When a job has more busy threads than there are timers, they take turns.
package profile

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxThreads = cpukind.SampledThreads
	maxBusy    = 1024 // processes
	// basePeriod is about 25 samples a second. It is not round, so that it does not keep step with a loop.
	basePeriod = 40_370 * time.Microsecond
	// minCores is the least CPU use for which a process or thread is watched.
	minCores = 0.01
	// reviewEvery is a little under 5 s, so that a tick that comes early still counts.
	reviewEvery = 4500 * time.Millisecond
	// While CPU time goes to processes that are too short to find, looking for new ones reads about listBudget clocks a second.
	listBudget   = 8
	maxListEvery = 30 * time.Second
)

// A Reading is the job's state at one moment.
type Reading struct {
	Time time.Time
	// CPUSec and SystemSec are the job's CPU time so far, and the part of it in the kernel.
	CPUSec, SystemSec float64
	// PIDs are the job's processes, in order. They are needed only in the first Reading, and after [Result.WantsPIDs].
	PIDs []int
	// Interval is the time until the next Reading.
	Interval time.Duration
	// WindowBytes, if it is not 0, ends the window and bounds the size of its line.
	WindowBytes int
	// Last is true if no Reading will follow.
	Last bool
}

// A Result is what an update found.
type Result struct {
	// Window is nil unless one ended in which the job used CPU time.
	Window *schema.ProfileWindow
	// WantsPIDs is true if the job may have busy processes that are not known.
	WantsPIDs bool
	// Watching is false if an update can be skipped for as long as the job is idle.
	Watching bool
	// Caveat says why some of the job could not be sampled.
	Caveat string
}

// A Profiler samples one job on this node. Its methods can block on the job's files, and are not safe for concurrent use.
type Profiler struct {
	slots     int // 0 where the kernel forbids sampling
	threads   []*thread
	processes processList
	files     files
	resolver  resolver
	window    window
	buffer    kernelfile.Buffer

	last, reviewed Reading
	interval       time.Duration
	// elapsedSec is the time between the last two reviews, and cores the job's mean CPU use in it.
	elapsedSec, cores float64
	listEvery         time.Duration
	wantsPIDs         bool
	caveat            string
	foundMPI          bool
}

// New returns a Profiler that counts from start. If it may not sample, it only looks for an MPI library.
func New(start Reading, maySample bool) *Profiler {
	p := &Profiler{files: files{}, last: start, reviewed: start, window: newWindow(start)}
	if maySample {
		p.slots = maxRings()
	}
	p.processes.list(start.PIDs, start.Time)
	return p
}

// Update takes the new samples. Every few seconds, or when the job's work changes, it also reviews which threads to watch.
func (p *Profiler) Update(r Reading) Result {
	if p.foundMPI || !r.Time.After(p.last.Time) {
		return Result{Caveat: p.caveat}
	}
	cores := (r.CPUSec - p.last.CPUSec) / r.Time.Sub(p.last.Time).Seconds()
	changed := math.Abs(cores-p.cores) > 0.1+0.25*max(cores, p.cores)
	for _, t := range p.threads {
		changed = t.drain(p.files, r.Time) || changed
	}
	p.last, p.interval = r, r.Interval
	var result Result
	// A review costs more with more threads, so a job whose use keeps changing is then reviewed less often.
	since := r.Time.Sub(p.reviewed.Time)
	changed = changed && since >= reviewEvery*time.Duration(len(p.threads))/maxThreads
	if changed || r.PIDs != nil || r.WindowBytes > 0 || since >= reviewEvery {
		result.Window = p.review(r)
	}
	result.WantsPIDs = (p.wantsPIDs || len(p.processes.busy) == 0) && r.Time.Add(r.Interval).Sub(p.processes.listed) >= p.listEvery
	result.Watching, result.Caveat = len(p.threads) > 0, p.caveat
	return result
}

func (p *Profiler) review(r Reading) (ended *schema.ProfileWindow) {
	now, usedSec := r.Time, r.CPUSec-p.reviewed.CPUSec
	p.elapsedSec = now.Sub(p.reviewed.Time).Seconds()
	p.cores, p.reviewed = usedSec/p.elapsedSec, r

	p.window.busyThreads = max(p.window.busyThreads, p.processes.threads())
	knownSec, endedSec := p.processes.update(now, p.isWatched)
	endedShare := min(1, max(0, usedSec-knownSec)/max(endedSec, 0.01))
	p.window.knownSec += knownSec + endedSec*endedShare
	p.resolver.resolve(p.threads, now)
	for _, t := range slices.Clone(p.threads) {
		used := t.update(&p.buffer, p.elapsedSec, endedShare)
		t.process.unwatchedSec -= used.total()
		t.countPending()
		p.adjust(t, used, now)
	}
	p.findProcesses(r, usedSec-knownSec)
	if p.slots == 0 {
		return p.findMPI(now)
	}
	if r.WindowBytes > 0 {
		ended = p.endWindow(r)
	}
	if !r.Last {
		p.fillSlots(now)
	}
	return ended
}

// findProcesses looks for the processes that used missingSec. It asks for the list ever less often while that does not help.
func (p *Profiler) findProcesses(r Reading, missingSec float64) {
	threshold := p.elapsedSec * max(2*minCores, 0.05*p.cores)
	if r.PIDs != nil {
		foundSec := p.processes.list(r.PIDs, r.Time)
		p.window.knownSec += foundSec
		if missingSec -= foundSec; missingSec > threshold {
			longest := min(max(time.Duration(len(r.PIDs))*time.Second/listBudget, 2*time.Second), maxListEvery)
			p.listEvery = min(p.listEvery+p.listEvery/2+250*time.Millisecond, longest)
		}
	}
	if p.wantsPIDs = missingSec > threshold; !p.wantsPIDs {
		p.listEvery = 0
	}
}

// endWindow also makes room, if other threads are waiting for their turn.
func (p *Profiler) endWindow(r Reading) *schema.ProfileWindow {
	othersWait := len(p.threads) >= p.slots && slices.ContainsFunc(p.processes.busy, p.hasUnwatchedWork)
	for _, t := range p.threads {
		p.window.add(t, p.isMajor(t))
	}
	event := p.window.event(r)
	p.window = newWindow(r)
	switch minor := slices.IndexFunc(p.threads, func(t *thread) bool { return !p.isMajor(t) }); {
	case !othersWait:
	case event != nil && cpukind.Split(event).IsNearlyAllWaiting():
		// They may be waiting for a thread that works unwatched. It must be found before this counts as a stall.
		for len(p.threads) > 0 {
			p.drop(p.threads[0])
		}
	case minor >= 0: // the one that has been watched longest
		p.drop(p.threads[minor])
	}
	return event
}

// findMPI reads the mappings of one busy process. Each is read twice, since it may load MPI after it starts.
func (p *Profiler) findMPI(now time.Time) *schema.ProfileWindow {
	if len(p.processes.busy) == 0 {
		return nil
	}
	process := slices.MinFunc(p.processes.busy, func(a, b *process) int { return cmp.Or(a.mapsReads-b.mapsReads, cmp.Compare(b.cores, a.cores)) })
	if process.mapsReads >= 2 || now.Sub(process.mapsRead) < reviewEvery {
		return nil
	}
	process.readMaps(p.files, now)
	process.space = nil
	if p.foundMPI = process.mpiLibrary != ""; !p.foundMPI {
		return nil
	}
	event := emptyEvent(now, now)
	event.MPILibrary = process.mpiLibrary
	return event
}

// Close stops sampling.
func (p *Profiler) Close() {
	for _, t := range p.threads {
		t.close()
	}
	p.threads = nil
}
