// Package summary owns the arithmetic of a job: folding a node's records into
// its summary, aligning nodes in time, and merging them. The logger runs the
// fold as it samples and jobsum runs it on the log, with equal results.
//
// It reads through fs.FS, writes nothing, and holds no more for a long log
// than for a short one. Unless it follows a job, it keeps little of a node that it has read.
package summary

import (
	"cmp"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A Fold turns one node's records into its summary. Its zero value is empty
// and ready to use.
type Fold struct {
	options Options
	first   *schema.Start // of the first segment
	segment *segment      // the last one; it is added to the rest only when another begins
	earlier tally
	peaks   peaks
	skipped uint64

	burst    burst
	clock    clock
	app      appFold
	host     hostFold
	gpus     gpuFold
	programs programs
	phases   phaseFold
	steady   steadyFold
	watch    *watch // nil unless warnings are wanted
}

// Add folds in a pointer to a log record of package schema, which must not be
// changed afterwards. Anything else is ignored. A number that no machine has
// measured, such as a driver's "all ones", is left out as it is when a log is read.
func (f *Fold) Add(logged any) {
	if read, err := logfile.AsRead(logged); err != nil {
		f.skipped++
	} else if read != nil {
		f.add(read)
	}
}

// add returns the record with any step of the clock undone.
func (f *Fold) add(logged any) any {
	if start, ok := logged.(*schema.Start); ok && f.segment != nil && start.Attempt != f.segment.start.Attempt {
		f.clock = clock{}
	}
	if f.segment != nil {
		logged = f.clock.steadied(logged, f.segment.last)
	}
	switch r := logged.(type) {
	case *schema.Start:
		f.begin(*r)
	case *schema.Sample:
		if f.segment != nil && f.segment.has(r) {
			return logged
		}
		if f.segment == nil || !f.segment.takes(r) {
			f.begin(f.lostStart(r))
		}
		return f.addSample(r)
	default:
		if f.segment != nil {
			f.addEvent(logged)
		}
	}
	return logged
}

func (f *Fold) addEvent(logged any) {
	switch r := logged.(type) {
	case *schema.SourceChange:
		f.segment.note(r.Source)
	case *schema.Signal:
		f.segment.signal = r.Signal
	case *schema.End:
		f.segment.close(r)
	case *schema.Mark:
		f.phases.mark(r)
	case *schema.Programs:
		f.programs.add(r.Programs)
		f.phases.last().programs.add(r.Programs)
	case *schema.Disk:
		f.host.addDisk(r)
	case *schema.Fabric:
		f.host.ports = r.Ports
	case *schema.GPUHealthReport:
		f.gpus.addHealth(r)
	case *schema.Scrape:
		f.app.add(r, &f.options)
	case *schema.XID:
		f.gpus.addXID(r)
	}
	if f.watch != nil {
		f.watch.add(logged)
	}
}

func (f *Fold) addSample(sample *schema.Sample) *schema.Sample {
	if sample.ElapsedSec != nil {
		if step := f.clock.notice(sample.T, f.segment.start.T+*sample.ElapsedSec); step != 0 {
			sample = changed(sample, func(s *schema.Sample) { s.T = metric.Round(s.T-step, 3) })
			if f.watch != nil {
				f.watch.episodes.hit(clockStepped, "", sample.T-sample.DtSec, sample.T, math.Abs(step))
			}
		}
	}
	before, last := f.segment.usage, f.segment.last
	dt := f.segment.add(sample)
	step := f.segment.stepTo(sample, &before, last)
	f.peaks.add(sample, dt)
	f.host.add(sample, dt, f.segment.start.AllowedCPUs)
	f.gpus.add(step.gpus, dt)
	f.phases.add(&step)
	f.burst.add(sample)
	if after := f.options.SteadyAfter; after > 0 {
		f.steady.add(&step, max(f.segment.start.Attempt, 1), after.Seconds())
	}
	if f.watch != nil {
		f.watch.addStep(&step, f.segment, &before, f.peaks.interval)
	}
	return sample
}

func (f *Fold) begin(start schema.Start) {
	if f.segment == nil {
		f.first = &start
	} else {
		f.earlier.add(f.segment)
	}
	f.segment = newSegment(start)
	f.host.newSegment()
	f.gpus.newSegment()
	f.burst.newSegment()
	f.app.newSegment()
	f.phases.newSegment(&start)
	if f.watch != nil {
		f.watch.newSegment(&start)
	}
}

// lostStart stands in for a job_start line that is missing or damaged.
func (f *Fold) lostStart(s *schema.Sample) schema.Start {
	start := schema.Start{Identity: s.Identity, Hostname: s.Hostname, Booked: s.Booked, Topology: s.Topology}
	if f.segment != nil {
		start = f.segment.start
	}
	start.T = s.T - opt.Or(s.ElapsedSec, s.DtSec)
	return start
}

// tally adds up segments.
type tally struct {
	usage
	attempts []schema.NodeAttempt
}

func (t *tally) add(s *segment) {
	t.usage.add(&s.usage)
	number := max(s.start.Attempt, 1)
	i := slices.IndexFunc(t.attempts, func(a schema.NodeAttempt) bool { return a.Attempt == number })
	if i < 0 {
		i = len(t.attempts)
		t.attempts = append(t.attempts, schema.NodeAttempt{Attempt: number, Span: schema.Span{Start: s.start.T}})
	}
	a := &t.attempts[i]
	a.End, a.Exit, a.Signal = s.last, s.exit(), s.signal
	a.OOMKills += opt.Value(s.OOMKills)
	a.DurationSec = metric.Round(a.DurationSec+s.duration, 3)
	a.CPUCoreSeconds = metric.Round(a.CPUCoreSeconds+s.CPUCoreSeconds, 6)
	a.Booking, a.BookedCPUs = cmp.Or(s.start.Booking, a.Booking), s.start.BookedCPUs
	a.CPUs = cmp.Or(len(s.start.AllowedCPUs), a.CPUs, opt.Value(a.BookedCPUs))
}
