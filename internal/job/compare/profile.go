package compare

import (
	"cmp"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxFunctions = 10
	// minChange is the share of the larger run's CPU time below which a difference is taken for the noise of sampling.
	minChange = 0.02
)

// Profile compares where two runs spent their CPU time, in seconds.
type Profile struct {
	// Kinds are by their keys in a merged summary.
	Kinds map[string]Change `json:"kinds"`
	// Functions are those that changed most, from the one that grew most to the one that shrank most.
	Functions []FunctionChange `json:"functions"`
}

// FunctionChange is one function's CPU time. A side is absent if its summary does not list the function.
type FunctionChange struct {
	Name string `json:"name"`
	File string `json:"file"`
	Change
}

func (c *Comparison) addProfile(a, b *schema.Profile) {
	if a == nil || b == nil {
		if a != b {
			c.Notes = append(c.Notes, "Only one run has a profile, so their functions are not compared.")
		}
		return
	}
	c.Profile = &Profile{Kinds: map[string]Change{}, Functions: functionChanges(a, b)}
	inA, inB := cpukind.FromShares(&a.ProfileShares), cpukind.FromShares(&b.ProfileShares)
	for kind := range cpukind.Count {
		c.Profile.Kinds[kind.Key()] = changeOf(new(metric.Round(inA[kind], 2)), new(metric.Round(inB[kind], 2)), false)
	}
}

func functionChanges(a, b *schema.Profile) []FunctionChange {
	type function struct{ name, file string }
	seconds := map[function][2]float64{}
	for side, p := range []*schema.Profile{a, b} {
		for _, f := range p.Functions {
			both := seconds[function{f.Name, f.File}]
			both[side] += f.CPUPct * p.CPUSec / 100
			seconds[function{f.Name, f.File}] = both
		}
	}
	listed := func(seconds float64) *float64 {
		if seconds == 0 {
			return nil
		}
		return new(metric.Round(seconds, 2))
	}
	changes := []FunctionChange{}
	for f, both := range seconds {
		if growth := both[1] - both[0]; math.Abs(growth) >= minChange*max(a.CPUSec, b.CPUSec) && f.file != schema.FileKernel {
			change := changeOf(listed(both[0]), listed(both[1]), false)
			change.Difference = new(metric.Round(growth, 2))
			changes = append(changes, FunctionChange{f.name, f.file, change})
		}
	}
	slices.SortFunc(changes, func(x, y FunctionChange) int {
		return cmp.Or(cmp.Compare(math.Abs(*y.Difference), math.Abs(*x.Difference)), cmp.Compare(x.Name, y.Name), cmp.Compare(x.File, y.File))
	})
	changes = changes[:min(len(changes), maxFunctions)]
	slices.SortStableFunc(changes, func(x, y FunctionChange) int { return cmp.Compare(*y.Difference, *x.Difference) })
	return changes
}

// KindChanges returns a row for each kind that has a real share of either run.
func (p *Profile) KindChanges() (rows []Row) {
	var totalA, totalB float64
	for _, change := range p.Kinds {
		totalA, totalB = totalA+*change.A, totalB+*change.B
	}
	for kind := range cpukind.Count {
		if change := p.Kinds[kind.Key()]; *change.A >= minChange*totalA || *change.B >= minChange*totalB {
			rows = append(rows, timeRow(kind.Label(), change))
		}
	}
	return rows
}

// FunctionChanges returns a row for each function.
func (p *Profile) FunctionChanges() (rows []Row) {
	for _, f := range p.Functions {
		rows = append(rows, timeRow(f.Name, f.Change))
	}
	return rows
}

func timeRow(label string, c Change) Row {
	return Row{Change: c, Label: label, Format: AsTime(max(opt.Value(c.A), opt.Value(c.B)))}
}
