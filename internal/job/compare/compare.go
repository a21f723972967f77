// Package compare puts runs side by side: the metrics of two, how the work scaled
// over several sizes, and why one run took longer than another of its size.
package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/schema"
)

// Comparison is B against A. Its JSON is interface; docs/reference/api.md has the keys.
type Comparison struct {
	Event string `json:"event"`
	A     Run    `json:"a"`
	B     Run    `json:"b"`
	// ScaledBy is "gpus" or "cpus" where the sizes differ, and SizeRatio is B's over A's.
	ScaledBy  string   `json:"scaled_by,omitempty"`
	SizeRatio *float64 `json:"size_ratio,omitempty"`
	Part
	Steady        *Part    `json:"steady,omitempty"`
	Phases        []Phase  `json:"phases,omitempty"`
	PhasesOnlyInA []string `json:"phases_only_in_a,omitempty"`
	PhasesOnlyInB []string `json:"phases_only_in_b,omitempty"`
	Notes         []string `json:"notes,omitempty"`
	// Profile is absent unless both runs have one.
	Profile *Profile `json:"profile,omitempty"`
	// Inventory is how the nodes of the two runs differ.
	Inventory []InventoryChange `json:"inventory,omitempty"`
	// These are as in a [Study] of the two.
	Recommended
	Slowest *Slowest `json:"slowest,omitempty"`
}

// Run says which job a side is.
type Run struct {
	JobID   string `json:"job_id"`
	JobName string `json:"job_name"`
	Outcome string `json:"outcome"`
	State   string `json:"state"`
	Nodes   int    `json:"num_nodes"`
	NCPUs   *int   `json:"ncpus,omitempty"`
	NGPUs   *int   `json:"ngpus,omitempty"`
}

// Part is the whole of both runs, or the same stretch of each.
type Part struct {
	// Speedup is A's time over B's.
	Speedup *float64 `json:"speedup,omitempty"`
	// ParallelEfficiencyPct is the larger run's speed-up, as a share of how much larger it is.
	ParallelEfficiencyPct *float64 `json:"parallel_efficiency_pct,omitempty"`
	// Metrics are by their keys in a merged summary.
	Metrics map[string]Change `json:"figures"`
}

// Phase is the time under one name in both runs.
type Phase struct {
	Name string `json:"name"`
	Part
}

// Change is one metric of both runs. Two percentages differ in points, and have no ChangePct.
type Change struct {
	A          *float64 `json:"a,omitempty"`
	B          *float64 `json:"b,omitempty"`
	Difference *float64 `json:"difference,omitempty"`
	ChangePct  *float64 `json:"change_pct,omitempty"`
}

// Runs compares b with a.
func Runs(a, b *schema.Merged) Comparison {
	c := Comparison{Event: "job_comparison", A: runOf(a), B: runOf(b), Inventory: inventoryChanges(a, b)}
	c.scale()
	notesA, wholeA := notesOn("A", a, true)
	notesB, wholeB := notesOn("B", b, true)
	whole, study := wholeA && wholeB, StudyOf([]*schema.Merged{a, b})
	c.Notes, c.Recommended, c.Slowest = slices.Concat(c.Notes, notesA, notesB), study.Recommended, study.Slowest

	c.Part = c.part(jobValues(a), jobValues(b), whole)
	switch {
	case a.Steady == nil || b.Steady == nil:
	case a.Steady.DurationSec == 0 || b.Steady.DurationSec == 0:
		c.Notes = append(c.Notes, "A run ended before its steady state began, so those are not compared.")
	default:
		c.Steady = new(c.part(stretchValues(a.Steady.Stretch), stretchValues(b.Steady.Stretch), whole))
	}
	c.addPhases(a, b)
	c.addProfile(a.Profile, b.Profile)
	return c
}

func runOf(m *schema.Merged) Run {
	r := Run{JobID: m.JobID, JobName: m.JobName, Outcome: m.Outcome, State: load.State(m), Nodes: opt.Or(m.NumNodesAllocated, m.NumNodesReporting)}
	if m.SUInputs != nil {
		r.NCPUs, r.NGPUs = m.SUInputs.NCPUs, m.SUInputs.NGPUs
	}
	if r.NCPUs == nil && m.TotalCPUs > 0 {
		r.NCPUs = &m.TotalCPUs
	}
	if r.NGPUs == nil && len(m.GPUs) > 0 {
		r.NGPUs = new(len(m.GPUs))
	}
	return r
}

// scale goes by GPUs where both runs have them and differ in them, else by CPUs.
func (c *Comparison) scale() {
	size := func(n *int) float64 { return float64(max(opt.Value(n), 0)) }
	gpusA, gpusB, cpusA, cpusB := size(c.A.NGPUs), size(c.B.NGPUs), size(c.A.NCPUs), size(c.B.NCPUs)
	switch {
	case (gpusA > 0) != (gpusB > 0):
		c.Notes = append(c.Notes, "Only one run has GPUs, so there is no parallel efficiency.")
	case gpusA != gpusB:
		c.ScaledBy, c.SizeRatio = "gpus", new(gpusB/gpusA)
	case cpusA > 0 && cpusB > 0 && cpusA != cpusB:
		c.ScaledBy, c.SizeRatio = "cpus", new(cpusB/cpusA)
	}
}

// notesOn also reports whether the run's time is that of all its work.
func notesOn(side string, m *schema.Merged, showsMemory bool) (notes []string, whole bool) {
	note := func(format string, args ...any) { notes = append(notes, side+" "+fmt.Sprintf(format, args...)) }
	switch {
	case !finished(m):
		note("did not complete, so there is no speed-up for the whole run.")
	case len(m.Attempts) > 1:
		note("ran %d times, and its totals add those up, so there is no speed-up.", len(m.Attempts))
	}
	if missing := len(m.NodesMissing); missing > 0 {
		note("has %d of its nodes in no total.", missing)
	}
	if _, withCache := load.MemoryPeak(m); withCache && showsMemory {
		note("has no working memory in its logs; its peak includes page cache.")
	}
	if m.CostUnknown != "" {
		note("has no cost: %s.", m.CostUnknown)
	} else if m.Cost != nil && m.Cost.LowerBound {
		note("may have cost more: only what was measured is counted.")
	}
	return notes, finished(m) && len(m.Attempts) <= 1
}

// finished also takes a job whose logs were closed with no status, as under a site's epilogue.
func finished(m *schema.Merged) bool {
	return m.Outcome == schema.OutcomeCompleted || m.Outcome == schema.OutcomeUnknown && load.State(m) == load.Ended
}

// part gives a speed-up only if both times are of the same, whole work.
func (c *Comparison) part(a, b values, whole bool) Part {
	p := Part{Metrics: map[string]Change{}}
	for _, m := range measures() {
		if f := changeOf(a[m.key], b[m.key], m.percentage); f.A != nil || f.B != nil {
			p.Metrics[m.key] = f
		}
	}
	if time := p.Metrics[keyTime]; whole && time.A != nil && time.B != nil && *time.A > 0 && *time.B > 0 {
		speedup := *time.A / *time.B
		p.Speedup = rounded(&speedup)
		if c.SizeRatio != nil {
			efficiency := speedup / *c.SizeRatio
			if *c.SizeRatio < 1 {
				efficiency = 1 / efficiency
			}
			p.ParallelEfficiencyPct = rounded(new(100 * efficiency))
		}
	}
	return p
}

func changeOf(a, b *float64, isPercentage bool) Change {
	f := Change{A: rounded(a), B: rounded(b)}
	if f.A != nil && f.B != nil {
		f.Difference = rounded(new(*f.B - *f.A))
		if !isPercentage && *f.A > 0 {
			f.ChangePct = rounded(new(100 * *f.Difference / *f.A))
		}
	}
	return f
}

func rounded(x *float64) *float64 {
	if x == nil || math.IsInf(*x, 0) || math.IsNaN(*x) {
		return nil
	}
	if *x == math.Trunc(*x) { // bytes are too large to scale exactly
		return x
	}
	return new(billing.Tidy(*x))
}
