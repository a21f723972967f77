// Package summary folds a node's records into its summary, and merges the nodes
// of a job. The logger runs the fold as it samples and jobsum runs it on the
// log, with equal results.
//
// It reads through fs.FS, writes nothing, and holds no more for a long log
// than for a short one. Unless it follows a job, it keeps little of a node that it has read.
package summary

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/stall"
	"github.com/jobmon/jobmon/schema"
)

// A Fold turns one node's records into its summary. Its zero value is empty
// and ready to use.
type Fold struct {
	options Options
	log     logfile.Track
	first   *schema.Start // of the first segment
	segment *segment      // the last one; it is added to the rest only when another begins
	earlier tally
	peaks   peaks
	refused uint64 // records that Add was given, and that a reader will skip

	burst    burst
	app      appFold
	host     hostFold
	gpus     gpuFold
	programs programs
	profile  profileFold
	phases   phaseFold
	stages   stageFold
	steps    stepFold
	steady   steadyFold
	quiet    stall.Node
	growth   growthFold
	detector *detector // nil unless warnings are wanted
}

// Replay folds the log name, or its .zst or .gz. Lines that cannot be read are
// counted in the summary. With an error, the Fold has what came before it.
func Replay(fsys fs.FS, name string) (*Fold, error) {
	f := new(Fold)
	f.log.Name = name
	f.log.Read(fsys, func(r *logfile.Record) bool { f.add(r); return true })
	return f, f.log.Err()
}

// Add folds in a pointer to a log record of package schema, which must not be
// changed afterwards. Anything else is ignored. A number that no machine has
// measured, such as a driver's "all ones", is left out as it is when a log is read.
func (f *Fold) Add(logged any) {
	read, err := logfile.AsRead(logged)
	if sample, isSample := read.(*schema.Sample); err != nil {
		f.refused++
	} else if read != nil && (!isSample || !f.log.HasSample(sample)) {
		f.add(f.log.Add(read))
	}
}

func (f *Fold) skipped() uint64 { return f.refused + f.log.Skipped() }

func (f *Fold) add(r *logfile.Record) {
	if r.Segment == nil {
		return
	}
	if r.Begins {
		f.begin(r.Segment)
	}
	switch event := r.Value.(type) {
	case *schema.Sample:
		f.addSample(r.Window)
	case *schema.SourceChange:
		f.segment.note(event.Source)
	case *schema.Signal:
		f.segment.signal = event.Signal
	case *schema.Mark:
		f.phases.mark(event)
	case *schema.Programs:
		f.programs.add(event.Programs)
		f.phases.last().programs.add(event.Programs)
		f.stages.addPrograms(event)
	case *schema.Steps:
		logged, _ := r.Logged.(*schema.Steps)
		f.steps.add(event, &f.segment.Start, logged.T-event.T)
	case *schema.ProfileWindow:
		f.phases.addProfile(event, f.profile.addWindow(event))
	case *schema.Disk:
		f.host.addDisk(event)
	case *schema.Fabric:
		f.host.ports = event.Ports
	case *schema.GPUHealthReport:
		f.gpus.addHealth(event)
	case *schema.Scrape:
		f.app.add(event, &f.options)
	case *schema.XID:
		f.gpus.addXID(event)
	}
	f.quiet.Add(r)
	f.growth.add(r)
	if f.detector != nil {
		f.detector.add(r, f.peaks.interval)
	}
}

func (f *Fold) addSample(w *logfile.Window) {
	start, step := &f.segment.Start, stepOf(w, len(f.segment.Start.AllowedCPUs))
	f.peaks.add(w.Sample, w.DtSec)
	f.segment.cgroupPeakBytes = max(f.segment.cgroupPeakBytes, opt.Value(w.Sample.CgroupMemPeakBytes))
	f.host.add(w, start.AllowedCPUs)
	f.gpus.add(step.gpus, w.DtSec)
	f.phases.add(&step)
	f.stages.add(&step)
	f.burst.add(w.Sample)
	if after := f.options.SteadyAfter; after > 0 {
		f.steady.add(&step, f.segment.Attempt(), after.Seconds())
	}
}

func (f *Fold) begin(s *logfile.Segment) {
	if f.segment == nil {
		f.first = &s.Start
	} else {
		f.earlier.add(f.segment)
	}
	f.segment = &segment{Segment: s}
	f.host.newSegment()
	f.gpus.newSegment()
	f.burst.newSegment()
	f.app.newSegment()
	f.phases.newSegment(&s.Start)
	f.stages.newSegment(&s.Start)
	f.steps.newSegment()
}

// tally adds up segments.
type tally struct {
	usage
	attempts []schema.NodeAttempt
}

func (t *tally) add(s *segment) {
	used, number := s.usage(), s.Attempt()
	t.usage.add(&used)
	i := slices.IndexFunc(t.attempts, func(a schema.NodeAttempt) bool { return a.Attempt == number })
	if i < 0 {
		i = len(t.attempts)
		t.attempts = append(t.attempts, schema.NodeAttempt{Attempt: number, Start: s.Start.T})
	}
	a := &t.attempts[i]
	a.End, a.Exit, a.Signal = s.Last, s.exit(), s.signal
	a.OOMKills += opt.Value(used.OOMKills)
	a.SinceJobStart = sinceJobStart(a.SinceJobStart, s, &used)
	if s.End != nil {
		a.SchedulerWalltimeSec = s.End.SchedulerWalltimeSec
	}
	a.DurationSec = metric.Round(a.DurationSec+s.Seconds, 3)
	a.CPUCoreSeconds = metric.Round(a.CPUCoreSeconds+used.CPUCoreSeconds, 6)
	a.Booking, a.BookedCPUs = cmp.Or(s.Start.Booking, a.Booking), s.Start.BookedCPUs
	a.CPUs = cmp.Or(len(s.Start.AllowedCPUs), a.CPUs, opt.Value(a.BookedCPUs))
}
