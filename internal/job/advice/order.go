package advice

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
)

// Without rates, memory counts as this much of a booking. CPUs and GPUs each count as all of it.
const memoryWeight = 0.25

// order puts first what keeps the job from finishing or from being judged, and the rest by what it saves.
func (p *plan) order() {
	slices.SortStableFunc(p.findings, func(a, b *finding) int { return cmp.Compare(p.worth(b), p.worth(a)) })
}

// worth is the share of the booking that a finding can save, by the rates where they price it.
func (p *plan) worth(f *finding) float64 {
	switch {
	case f.urgent:
		return 2
	case f.savingSU != nil:
		return min(*f.savingSU/p.cost(), 1)
	case f.savingNote != "":
		return min(f.waste, 1)
	}
	was, next := f.job.booked, f.job.booked.with(f.change)
	freed := func(before, after float64) float64 { return max(before-after, 0) / max(before, 1) }
	return min(1, max(f.waste, freed(float64(was.nodes), float64(next.nodes)), freed(float64(was.cpus), float64(next.cpus)),
		freed(float64(opt.Value(was.gpus)), float64(opt.Value(next.gpus))), memoryWeight*freed(float64(was.memBytes), float64(next.memBytes))))
}

// cost is what the jobs were charged. It is above 0 wherever something can be saved.
func (p *plan) cost() (su float64) {
	for _, t := range p.tasks {
		su += t.charge.With(0, 0)
	}
	return su
}
