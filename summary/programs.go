package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	topPrograms = 5
	// keptPrograms leaves room for one that uses a little in every window to reach the top.
	keptPrograms = 32
)

// programs adds up windows, or nodes, by name.
type programs []schema.Program

func (p *programs) add(more []schema.Program) {
	for _, next := range more {
		i := slices.IndexFunc(*p, func(known schema.Program) bool { return known.Name == next.Name })
		if i < 0 {
			if len(*p) >= 4*keptPrograms {
				*p = p.top(keptPrograms)
			}
			*p = append(*p, next)
			continue
		}
		sum := &(*p)[i]
		sum.CPUSec, sum.RSSPeakBytes = metric.Round(sum.CPUSec+next.CPUSec, 6), max(sum.RSSPeakBytes, next.RSSPeakBytes)
		sum.ProcsPeak, sum.ThreadsPeak = max(sum.ProcsPeak, next.ProcsPeak), max(sum.ThreadsPeak, next.ThreadsPeak)
	}
}

// top returns the first n by CPU time, and those that are among the first n by memory.
func (p programs) top(n int) []schema.Program {
	byMemory := func(a, b schema.Program) int {
		return cmp.Or(cmp.Compare(b.RSSPeakBytes, a.RSSPeakBytes), cmp.Compare(a.Name, b.Name))
	}
	byCPU := func(a, b schema.Program) int { return cmp.Or(cmp.Compare(b.CPUSec, a.CPUSec), byMemory(a, b)) }
	largest := slices.SortedFunc(slices.Values(p), byMemory)
	var top []schema.Program
	for rank, program := range slices.SortedFunc(slices.Values(p), byCPU) {
		if rank < n || slices.Contains(largest[:n], program) {
			top = append(top, program)
		}
	}
	return top
}
