package locate

import (
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/jobid"
)

// A search looks for one id. It lists each directory once at most.
type search struct {
	listed map[string]Listing
	peek   Peek // or nil
}

func (s search) list(dir string) Listing {
	found, known := s.listed[dir]
	if !known {
		found = At(dir).List(Listing{})
		s.listed[dir] = found
	}
	return found
}

// jobsIn takes in the spare directories, after the others.
func (s search) jobsIn(dirs []string) []*Entry {
	var jobs, spares []*Entry
	for _, dir := range dirs {
		found := s.list(dir)
		jobs = append(jobs, found.Jobs...)
		for _, name := range found.Dirs {
			if jobid.IsSpareDir(name) {
				spares = append(spares, s.list(join(dir, name)).Jobs...)
			}
		}
	}
	return append(jobs, spares...)
}

// below returns the directories under dirs that hold jobs, as [Walk] finds them.
func (s search) below(dirs []string) (found []string) {
	for _, dir := range dirs {
		for _, name := range s.list(dir).Dirs {
			child := join(dir, name)
			if len(s.list(child).Jobs) > 0 {
				found = append(found, child)
			}
			found = append(found, s.below([]string{child})...)
		}
	}
	return found
}

// entryWithID takes jobs that are in order.
func entryWithID(jobs []*Entry, id string) *Entry {
	if i, found := slices.BinarySearchFunc(jobs, id, func(e *Entry, id string) int { return strings.Compare(e.ID, id) }); found {
		return jobs[i]
	}
	return nil
}
