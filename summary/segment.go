package summary

import (
	"slices"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/schema"
)

// segment adds what the summary keeps of a segment's events.
type segment struct {
	*logfile.Segment
	sources []schema.Source
	signal  string

	cgroupPeakBytes uint64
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

func (s *segment) exit() schema.Exit {
	switch {
	case s.End != nil && s.End.ExitReason != "":
		return s.End.Exit
	case s.End != nil:
		return schema.ExitOf(s.End.ExitStatus)
	case s.signal != "":
		return schema.Exit{ExitReason: schema.Unknown + ": no end is recorded after " + s.signal}
	}
	return schema.ExitOf(nil)
}
