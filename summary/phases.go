package summary

import (
	"cmp"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/schema"
)

const (
	unmarked    = "(unmarked)"
	laterPhases = "(later phases)"
	mostPhases  = 256
	// shortestUnmarked keeps out the moment between a start and its first mark.
	shortestUnmarked = 1.0
)

type phase struct {
	name    string
	attempt int
	nodes   int // that have been merged in it
	stretch
	programs programs
	profile  profileShares
}

// phaseFold cuts one node's steps at its marks.
type phaseFold struct {
	all     []*phase
	filling int // the phase that the last step ended in; any after it began since
	marked  bool
}

func (f *phaseFold) last() *phase { return f.all[len(f.all)-1] }

func (f *phaseFold) newSegment(start *schema.Start) {
	attempt := max(start.Attempt, 1)
	if len(f.all) == 0 || f.last().name != unmarked || f.last().attempt != attempt {
		f.open(unmarked, attempt, start.T)
	}
	f.filling = len(f.all) - 1
}

func (f *phaseFold) mark(m *schema.Mark) {
	f.marked, f.last().end = true, m.T
	f.open(m.Name, f.last().attempt, m.T)
}

func (f *phaseFold) open(name string, attempt int, at float64) {
	if len(f.all) == mostPhases {
		name = laterPhases
	}
	if len(f.all) <= mostPhases {
		f.all = append(f.all, &phase{name: name, attempt: attempt, start: at, end: at})
	}
}

func (f *phaseFold) add(s *step) {
	var given float64
	for ; f.filling < len(f.all)-1; f.filling++ {
		// A mark from after this step has another node's clock. The logger took a sample when it came.
		if edge := f.all[f.filling+1].start; edge > s.start() && edge <= s.T {
			share := max((edge-s.start())/s.seconds-given, 0)
			f.all[f.filling].add(s, share, edge == s.T)
			given += share
		}
	}
	f.last().add(s, max(1-given, 0), true)
	f.last().end = s.T
}

func (f *phaseFold) result() (phases []schema.Phase) {
	for _, p := range f.all {
		if f.marked && (p.name != unmarked || p.duration >= shortestUnmarked) {
			phases = append(phases, p.describe())
		}
	}
	return phases
}

func (p *phase) describe() schema.Phase {
	return schema.Phase{
		Name: p.name, Attempt: p.attempt, Nodes: max(p.nodes, 1), Stretch: p.result(), Programs: p.programs.top(topPrograms),
		Profile: p.profile.result(),
	}
}

// phaseMerger matches the nodes' phases by name and turn, since their clocks may differ.
type phaseMerger struct {
	all   []*phase
	known map[phaseID]*phase
}

type phaseID struct {
	name          string
	attempt, turn int
}

// add takes one node's phases.
func (m *phaseMerger) add(parts []schema.Phase) {
	if m.known == nil {
		m.known = map[phaseID]*phase{}
	}
	turns := map[phaseID]int{}
	for i := range parts {
		part := &parts[i]
		id := phaseID{name: part.Name, attempt: part.Attempt}
		turns[id]++
		if id.turn = turns[id]; m.known[id] == nil {
			m.known[id] = &phase{name: part.Name, attempt: part.Attempt}
			m.all = append(m.all, m.known[id])
		}
		p := m.known[id]
		p.join(&part.Stretch)
		p.programs.add(part.Programs)
		p.profile.join(part.Profile)
		p.nodes++
	}
}

func (m *phaseMerger) result() (phases []schema.Phase) {
	sorting.Stable(m.all, func(a, b *phase) int { return cmp.Or(a.attempt-b.attempt, cmp.Compare(a.start, b.start)) })
	for _, p := range m.all {
		phases = append(phases, p.describe())
	}
	return phases
}
