package summary

import (
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// segment is a log from one job_start to the next.
type segment struct {
	// start is kept up to date with what samples say later: a prologue's
	// logger learns the cpuset and the limit only when the cgroup appears.
	start schema.Start
	usage
	last       float64 // the time of the latest record
	cumulative bool    // its samples carry cpu_usage_sec, unlike logger-rs's
	sources    []schema.Source
	signal     string
	end        *schema.End
}

func newSegment(start schema.Start) *segment { return &segment{start: start, last: start.T} }

// has reports whether a sample is a repeat, as a careless copy can make.
func (s *segment) has(sample *schema.Sample) bool {
	return s.samples > 0 && sample.ElapsedSec != nil && *sample.ElapsedSec <= s.duration && sample.T <= s.last &&
		math.Abs((s.last-sample.T)-(s.duration-*sample.ElapsedSec)) < 0.1
}

// takes reports whether a sample belongs here, and not to a segment whose job_start is lost.
func (s *segment) takes(sample *schema.Sample) bool {
	return s.end == nil && (sample.ElapsedSec == nil || *sample.ElapsedSec >= s.duration)
}

// add returns the length of the sample's window.
func (s *segment) add(sample *schema.Sample) (dt float64) {
	if dt = sample.DtSec; dt == 0 {
		dt = max(sample.T-s.last, 0) // old logs leave it out
	}
	s.samples++
	s.last = sample.T
	s.duration = opt.Or(sample.ElapsedSec, s.duration+dt)
	s.CPUCoreSeconds = opt.Or(sample.CPUUsageSec, s.CPUCoreSeconds+sample.CPUPctSum*dt/100)
	s.cumulative = s.cumulative || sample.CPUUsageSec != nil
	s.observe(sample)

	if len(sample.AllowedCPUs) > 0 {
		s.start.AllowedCPUs = sample.AllowedCPUs
	}
	if sample.MemLimitBytes != nil {
		s.start.BookedMem, s.start.BookedMemBytes = sample.BookedMem, *sample.MemLimitBytes
		s.start.MemOrigin = schema.MemOrigin{BookedMemSource: "cgroup-limit", BookedMemIsPerNode: true}
	}
	return dt
}

func (s *segment) note(source schema.Source) {
	s.sources = append(slices.DeleteFunc(s.sources, func(old schema.Source) bool { return old.Name == source.Name }), source)
}

func (s *segment) source(name string) (schema.Source, bool) {
	i := slices.IndexFunc(s.sources, func(source schema.Source) bool { return source.Name == name })
	if i < 0 {
		return schema.Source{}, false
	}
	return s.sources[i], true
}

// close takes the totals from job_end, in case the last samples are lost.
func (s *segment) close(end *schema.End) {
	s.end, s.LinesDropped = end, end.LinesDropped
	if end.T > 0 {
		s.last = end.T
	}
	s.duration = max(s.duration, end.DurationSec)
	if s.cumulative || s.samples == 0 {
		s.CPUCoreSeconds = max(s.CPUCoreSeconds, end.CPUCoreSeconds)
	}
}

func (s *segment) exit() schema.Exit {
	switch {
	case s.end != nil && s.end.ExitReason != "":
		return s.end.Exit
	case s.end != nil:
		return schema.ExitOf(s.end.ExitStatus)
	case s.signal != "":
		return schema.Exit{ExitReason: schema.Unknown + ": no end is recorded after " + s.signal}
	}
	return schema.ExitOf(nil)
}
