package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/schema"
)

// stageMerger joins the nodes' stages of one name that overlap in time.
type stageMerger struct {
	byName  map[phaseID][]*mergedStage
	entries int
	node    int // the one that is being added, from 1
}

type mergedStage struct {
	phase
	count    int
	lastNode int
}

// add takes one node's stages.
func (m *stageMerger) add(parts []schema.Stage) {
	if m.node++; m.byName == nil {
		m.byName = map[phaseID][]*mergedStage{}
	}
	for i := range parts {
		part := &parts[i]
		id := phaseID{name: part.Name, attempt: part.Attempt}
		known := m.byName[id]
		at := slices.IndexFunc(known, func(s *mergedStage) bool { return s.overlaps(part.Start, part.End) })
		if at < 0 && m.entries < 2*mostStages {
			at, known = len(known), append(known, &mergedStage{name: part.Name, attempt: part.Attempt})
			m.byName[id], m.entries = known, m.entries+1
		}
		if at >= 0 {
			s := known[at]
			s.join(&part.Stretch)
			if s.count = max(s.count, part.Count); s.lastNode != m.node {
				s.lastNode, s.nodes = m.node, s.nodes+1
			}
		}
	}
}

// overlaps reports whether over half of the shorter of the two lies within the other.
func (s *mergedStage) overlaps(start, end float64) bool {
	return min(s.end, end)-max(s.start, start) > min(s.end-s.start, end-start)/2
}

// result is empty unless there are stages of several names: a job of one program has none.
func (m *stageMerger) result() (stages []schema.Stage) {
	names := map[string]bool{}
	for id, known := range m.byName {
		names[id.name] = true
		sorting.Stable(known, func(a, b *mergedStage) int { return cmp.Compare(a.start, b.start) })
		for i, s := range known {
			// One node's long stage can span several of another's.
			if next := i + 1; next < len(known) && s.overlaps(known[next].start, known[next].end) {
				known[next].join(new(s.result()))
				known[next].nodes, known[next].count = max(known[next].nodes, s.nodes), max(known[next].count, s.count)
				continue
			}
			if s.count == 1 {
				s.duration = max(s.end-s.start, 0)
			}
			stages = append(stages, schema.Stage{Name: s.name, Attempt: s.attempt, Count: s.count, Nodes: s.nodes, Stretch: s.result()})
		}
	}
	if len(names) < 2 {
		return nil
	}
	sorting.Stable(stages, func(a, b schema.Stage) int {
		return cmp.Or(a.Attempt-b.Attempt, cmp.Compare(a.Start, b.Start), cmp.Compare(a.Name, b.Name))
	})
	return stages
}
