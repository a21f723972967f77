package sampler

import (
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// sourceStates remembers what was last said of each source, so that the log
// says it once.
type sourceStates struct {
	current []schema.Source
	changed []schema.Source
}

func (s *sourceStates) set(source schema.Source) {
	if !slices.Contains(s.current, source) {
		s.current = replace(s.current, source)
		s.changed = replace(s.changed, source)
	}
}

func (s *sourceStates) unavailable(name, reason string) {
	s.set(schema.Source{Name: name, Status: schema.StatusUnavailable, Reason: reason})
}

func (s *sourceStates) take() []schema.Source {
	changed := s.changed
	s.changed = nil
	return changed
}

func replace(sources []schema.Source, source schema.Source) []schema.Source {
	if i := slices.IndexFunc(sources, func(s schema.Source) bool { return s.Name == source.Name }); i >= 0 {
		sources[i] = source
		return sources
	}
	return append(sources, source)
}
