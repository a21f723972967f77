// Package steps measures a job's steps on one node, from the cgroups that the scheduler makes for them
// below the job's. It never asks the scheduler, and its cost does not grow with the number of steps.
package steps

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// About readBudget steps are read a second, so many steps at once are each read less often.
	readBudget = 16
	mostSteps  = 512
	// When no step has begun or ended for this long, they are read only at scans and when the job's memory changes.
	settleTime = 16 * time.Second
	// Running steps are logged about this often, and less often if there are many.
	logRunningEvery, logEachRunningEvery = 29 * time.Second, 10 * time.Second
)

// Job is the job's cgroup, as it has just been read. Its zero value is a job that has none at present.
type Job struct {
	Reader                *cgroup.Reader
	Dir                   cgroup.Dir // where its processes are listed
	CPUNsec, WorkingBytes cgroup.Value
	// Scanned is true if its processes have just been scanned, as they are when a busy one ends.
	Scanned bool
}

// A Tracker follows the steps of one job. It is not safe for concurrent use.
type Tracker struct {
	naming
	dir      cgroup.Dir
	links    uint64  // the directory's link count when it was listed: two, and one for each child
	children []*step // every cgroup below the job's, in order of name
	// The kernel keeps a removed cgroup's CPU time in its parent's. removedNsec is the part of that which has been dealt with.
	removedNsec uint64

	working uint64 // the job's memory when the steps were last read

	read, next, changed, loggedRunning time.Time
	ended                              []schema.StepReading
	unseenNsec                         uint64
}

// step is a cgroup below the job's.
type step struct {
	schema.StepReading
	dirName        string
	counts         bool // it is a step of the job's own: not the batch script, nor jobmon's
	readings       int
	began, seen    time.Time
	baseNsec, nsec uint64  // its CPU time when measuring began, and now
	cores          float64 // in use between the last two readings
	hasCPU         bool
}

// NewTracker returns a Tracker for a scheduler that has steps. With scripts, a program's name includes its script's.
func NewTracker(fs procfs.FS, traits scheduler.Traits, scripts bool) *Tracker {
	return &Tracker{fs: fs, traits: traits, scripts: scripts}
}

// Read takes a reading if one is due, or if exact. The first leaves out all that came before it.
func (t *Tracker) Read(job Job, now time.Time, exact bool) {
	if !exact && now.Before(t.next) && job.Dir == t.dir {
		return
	}
	if job.Dir != t.dir {
		t.end(t.children, 0, now)
		t.dir, t.children, t.links, t.removedNsec = job.Dir, nil, 0, 0
	}
	if job.Reader == nil {
		t.read = now
	} else {
		t.readChildren(job, now, exact)
	}
	t.next = now.Add(time.Duration(len(t.children)/readBudget)*time.Second - time.Second/4)
}

func (t *Tracker) readChildren(job Job, now time.Time, exact bool) {
	var info syscall.Stat_t
	changed := syscall.Stat(t.dir.Path, &info) != nil || uint64(info.Nlink) != t.links //nolint:unconvert // its type differs on arm64
	moved := max(job.WorkingBytes.N, t.working)-min(job.WorkingBytes.N, t.working) > t.working/100
	if !changed && !exact && !moved && !job.Scanned && now.Sub(t.changed) > settleTime {
		return
	}
	defer func() { t.read = now }()
	t.links, t.working = uint64(info.Nlink), job.WorkingBytes.N //nolint:unconvert // likewise
	for _, s := range t.children {
		if s.counts || s.mayCount() {
			changed = !t.readStep(job, s, now) || changed
		}
	}
	if !changed && !exact {
		return
	}
	if changed {
		t.changed = now
	}
	gone := t.list(now)
	var liveNsec uint64
	for _, s := range t.children {
		if !s.seen.Equal(now) {
			t.readStep(job, s, now)
		}
		liveNsec += s.nsec
	}
	for _, s := range gone {
		t.removedNsec += s.nsec
	}
	unexplained := job.CPUNsec.N - min(job.CPUNsec.N, liveNsec+t.removedNsec)
	if t.removedNsec += unexplained; !t.read.IsZero() {
		t.unseenNsec += unexplained - t.end(gone, unexplained, now)
	}
}

// list brings children up to date, and returns those that have gone.
func (t *Tracker) list(now time.Time) (gone []*step) {
	entries, _ := os.ReadDir(t.dir.Path) // the job's cgroup can go at any moment, and its steps with it
	known := t.children
	t.children = nil
	for _, entry := range entries {
		for len(known) > 0 && known[0].dirName < entry.Name() {
			gone, known = append(gone, known[0]), known[1:]
		}
		if len(known) > 0 && known[0].dirName == entry.Name() {
			t.children, known = append(t.children, known[0]), known[1:]
		} else if entry.IsDir() && len(t.children)+len(known) < mostSteps {
			s := &step{dirName: entry.Name(), began: now, ID: -1}
			if number, isStep := strings.CutPrefix(s.dirName, t.traits.Steps.CgroupPrefix); isStep {
				if id, err := strconv.ParseUint(number, 10, 31); err == nil {
					s.ID = int(id)
				}
			}
			t.children = append(t.children, s)
		}
	}
	return append(gone, known...)
}

// readStep reports false if the step's CPU time cannot be read, as when it has gone.
func (t *Tracker) readStep(job Job, s *step, now time.Time) bool {
	cpu := job.Reader.ReadChild(s.dirName, cgroup.CPU).CPUNsec
	if !cpu.OK && s.hasCPU { // on v1 the other controllers may be removed later
		return false
	}
	if s.readings++; s.ID >= 0 && s.isDueForName() {
		t.name(s, t.dir.Path, t.read, now)
	}
	if t.read.IsZero() {
		s.baseNsec, s.nsec = cpu.N, cpu.N
	}
	since := s.seen
	if s.readings == 1 {
		since = s.began
	}
	if seconds := now.Sub(since).Seconds(); seconds >= 0.05 {
		s.cores = float64(cpu.N-min(cpu.N, s.nsec)) / 1e9 / seconds
	}
	s.nsec, s.hasCPU, s.seen = max(s.nsec, cpu.N), s.hasCPU || cpu.OK && job.CPUNsec.OK, now
	if s.counts && job.WorkingBytes.OK {
		if working := job.Reader.ReadChild(s.dirName, cgroup.Memory).WorkingBytes; working.OK && (s.MemWorkingPeakBytes == nil || working.N > *s.MemWorkingPeakBytes) {
			s.MemWorkingPeakBytes = new(working.N)
		}
	}
	return cpu.OK
}

// end logs steps that have gone. They share the CPU time that is unexplained, as far as
// they can have used it since they were last read. end returns what it gave them.
func (t *Tracker) end(gone []*step, unexplainedNsec uint64, now time.Time) (givenNsec uint64) {
	possible := func(s *step) float64 { return procfs.PossibleTail(float64(s.nsec)/1e9, s.cores, now.Sub(s.seen)) }
	var sum float64
	for _, s := range gone {
		sum += possible(s)
	}
	for _, s := range gone {
		var tailSec float64
		if sum > 0 {
			tailSec = possible(s) * min(float64(unexplainedNsec)/1e9/sum, 1)
		}
		givenNsec += uint64(tailSec * 1e9)
		s.nsec += uint64(tailSec * 1e9)
		after := now.Sub(s.seen) / 2
		if tailSec > 0 && s.cores >= 0.25 { // a busy step's CPU time tells when it stopped
			after = min(time.Duration(tailSec/s.cores*1e9), now.Sub(s.seen))
		}
		if s.counts {
			t.ended = append(t.ended, s.reading(s.seen.Add(after), now))
		} else if s.ID >= 0 && s.Program == "" { // it was seen too early or too late to be named
			t.unseenNsec += s.nsec - s.baseNsec
		}
	}
	return min(givenNsec, unexplainedNsec)
}

// reading gives times by the wall clock as it is at now.
func (s *step) reading(end, now time.Time) schema.StepReading {
	unix := func(t time.Time) float64 { return float64(now.Add(t.Sub(now)).UnixMilli()) / 1000 }
	r := s.StepReading
	if r.Start, r.End = unix(s.began), unix(end); s.hasCPU {
		r.CPUCoreSeconds = new(metric.Round(float64(s.nsec-s.baseNsec)/1e9, 3))
	}
	return r
}

// IsFull reports whether so many steps have ended that their line should not wait.
func (t *Tracker) IsFull() bool { return len(t.ended) >= mostSteps/2 }

// Take returns the next line for the log, without its time, or nil if there is nothing to say.
// With all, it has every running step.
func (t *Tracker) Take(now time.Time, all bool) *schema.Steps {
	event := &schema.Steps{Event: schema.EventSteps, Steps: append([]schema.StepReading{}, t.ended...)}
	running := slices.DeleteFunc(slices.Clone(t.children), func(s *step) bool { return !s.counts })
	if all || now.Sub(t.loggedRunning) >= max(logRunningEvery, time.Duration(len(running))*logEachRunningEvery) {
		for _, s := range running {
			reading := s.reading(s.seen, now)
			reading.Running = true
			event.Steps, t.loggedRunning = append(event.Steps, reading), now
		}
	}
	if t.ended = nil; t.unseenNsec >= procfs.NsecPerTick { // less is only the time between two reads
		event.UnseenCPUSec, t.unseenNsec = metric.Round(float64(t.unseenNsec)/1e9, 3), 0
	} else if len(event.Steps) == 0 {
		return nil
	}
	return event
}
