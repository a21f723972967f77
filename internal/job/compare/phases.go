package compare

import "github.com/jobmon/jobmon/schema"

// phasesByName is a run's phases, with their names in the order that they first came.
type phasesByName struct {
	names     []string
	stretches map[string][]schema.Stretch
	cut       string // the name of the phase that the run stopped in, if it did not finish
}

func phasesOf(m *schema.Merged) phasesByName {
	p := phasesByName{stretches: map[string][]schema.Stretch{}}
	for _, phase := range m.Phases {
		if p.stretches[phase.Name] == nil {
			p.names = append(p.names, phase.Name)
		}
		p.stretches[phase.Name] = append(p.stretches[phase.Name], phase.Stretch)
		if !finished(m) {
			p.cut = phase.Name
		}
	}
	return p
}

// whole is false if the run may not have done all the work of that name.
func (p phasesByName) whole(name string, other phasesByName) bool {
	return p.cut == "" || name != p.cut && len(p.stretches[name]) >= len(other.stretches[name])
}

func (c *Comparison) addPhases(runA, runB *schema.Merged) {
	a, b := phasesOf(runA), phasesOf(runB)
	once := len(runA.Attempts) <= 1 && len(runB.Attempts) <= 1
	for _, name := range a.names {
		if b.stretches[name] == nil {
			c.PhasesOnlyInA = append(c.PhasesOnlyInA, name)
			continue
		}
		whole := once && a.whole(name, b) && b.whole(name, a)
		c.Phases = append(c.Phases, Phase{name, c.part(stretchValues(a.stretches[name]...), stretchValues(b.stretches[name]...), whole)})
	}
	for _, name := range b.names {
		if a.stretches[name] == nil {
			c.PhasesOnlyInB = append(c.PhasesOnlyInB, name)
		}
	}
}
