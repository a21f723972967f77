package sampler

import (
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// sourceStates remembers each source's last state, so that only changes are logged.
type sourceStates struct {
	current  []schema.Source
	changed  []schema.Source
	worked   []string         // the node's sources that have given a reading
	failures map[string]error // the latest of each of the node's sources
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

// ofNode records the result of reading a node-wide source. After an error, a source that has never
// worked is unavailable, and one that has worked has failed.
func (s *sourceStates) ofNode(name, path, caveat string, err error) {
	source := schema.Source{Name: name, Status: schema.StatusOK, Scope: schema.ScopeNode, Path: path, Reason: caveat}
	switch worked := s.hasWorked(name); {
	case err != nil && worked:
		source.Status, source.Reason = schema.StatusFailed, err.Error()
	case err != nil:
		source = schema.Source{Name: name, Status: schema.StatusUnavailable, Reason: err.Error()}
	case !worked:
		s.worked = append(s.worked, name)
	}
	if err != nil {
		if s.failures == nil {
			s.failures = map[string]error{}
		}
		s.failures[name] = err
	}
	s.set(source)
}

// LastError returns the latest error of a node-wide source, or nil.
func (s *Sampler) LastError(source string) error { return s.sources.failures[source] }

func (s *sourceStates) hasWorked(name string) bool { return slices.Contains(s.worked, name) }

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
