package summary

import (
	"cmp"
	"slices"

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
	stretch
	programs programs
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
		f.all = append(f.all, &phase{name: name, attempt: attempt, stretch: stretch{start: at, end: at}})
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
			phases = append(phases, p.describe(1))
		}
	}
	return phases
}

func (p *phase) describe(nodes int) schema.Phase {
	return schema.Phase{Name: p.name, Attempt: p.attempt, Nodes: nodes, Stretch: p.result(), Programs: p.programs.top(topPrograms)}
}

// mergePhases matches the nodes' phases by name and turn, since their clocks may differ.
func mergePhases(byNode [][]schema.Phase) (phases []schema.Phase) {
	type identity struct {
		name          string
		attempt, turn int
	}
	var order []*phase
	merged, nodes := map[identity]*phase{}, map[*phase]int{}
	for _, parts := range byNode {
		turns := map[identity]int{}
		for i := range parts {
			part := &parts[i]
			id := identity{name: part.Name, attempt: part.Attempt}
			turns[id]++
			if id.turn = turns[id]; merged[id] == nil {
				merged[id] = &phase{name: part.Name, attempt: part.Attempt}
				order = append(order, merged[id])
			}
			p := merged[id]
			p.join(&part.Stretch)
			p.programs.add(part.Programs)
			nodes[p]++
		}
	}
	slices.SortStableFunc(order, func(a, b *phase) int { return cmp.Or(a.attempt-b.attempt, cmp.Compare(a.start, b.start)) })
	for _, p := range order {
		phases = append(phases, p.describe(nodes[p]))
	}
	return phases
}
