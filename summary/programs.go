package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	topPrograms = 5
	// keptPrograms leaves room for one that uses a little in every window to reach the top.
	keptPrograms = 32
	// A program with this share of a job's CPU time is listed even if it is not among the top few.
	notableShare = 0.02
)

// programs adds up windows, or nodes, by name.
type programs []schema.Program

func (p *programs) add(more []schema.Program) {
	for _, next := range more {
		i := slices.IndexFunc(*p, func(known schema.Program) bool { return known.Name == next.Name && known.Script == next.Script })
		if i < 0 {
			if len(*p) >= 4*keptPrograms {
				*p = p.top(keptPrograms)
			}
			*p = append(*p, next)
			continue
		}
		sum := &(*p)[i]
		sum.AffinityCPUs = meanByCPU(sum.AffinityCPUs, sum.CPUSec, next.AffinityCPUs, next.CPUSec)
		sum.WaitingPct, sum.Runtime = meanByCPU(sum.WaitingPct, sum.CPUSec, next.WaitingPct, next.CPUSec), cmp.Or(sum.Runtime, next.Runtime)
		sum.CPUSec, sum.RSSPeakBytes = metric.Round(sum.CPUSec+next.CPUSec, 6), max(sum.RSSPeakBytes, next.RSSPeakBytes)
		sum.ProcsPeak, sum.ThreadsPeak = max(sum.ProcsPeak, next.ProcsPeak), max(sum.ThreadsPeak, next.ThreadsPeak)
	}
}

// meanByCPU joins two means over CPU time. One that is 0 was not measured.
func meanByCPU(a, aSec, b, bSec float64) float64 {
	if a == 0 || b == 0 || aSec+bSec <= 0 {
		return cmp.Or(a, b)
	}
	return metric.Round((a*aSec+b*bSec)/(aSec+bSec), 6)
}

// top returns the first n by CPU time, those that are among the first n by memory, and those that are always listed.
func (p programs) top(n int) []schema.Program {
	byMemory := func(a, b schema.Program) int {
		return cmp.Or(cmp.Compare(b.RSSPeakBytes, a.RSSPeakBytes), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Script, b.Script))
	}
	byCPU := func(a, b schema.Program) int { return cmp.Or(cmp.Compare(b.CPUSec, a.CPUSec), byMemory(a, b)) }
	largest := sorting.Collect(slices.Values(p), byMemory)
	var top []schema.Program
	for rank, program := range sorting.Collect(slices.Values(p), byCPU) {
		if rank < n || slices.Contains(largest[:n], program) || len(top) < 3*n && metric.IsAlwaysListed(program.Name, program.Runtime) {
			top = append(top, program)
		}
	}
	return top
}

func (p programs) cpuSec() (sum float64) {
	for _, program := range p {
		sum += program.CPUSec
	}
	return sum
}

// fill lists the programs of a node or a job, and the part of its CPU time that none of them has.
func (p programs) fill(d *schema.Detail, scopes schema.Scopes, totalSec float64) {
	notable := 0
	for _, program := range p {
		if totalSec > 0 && program.CPUSec >= notableShare*totalSec {
			notable++
		}
	}
	d.Programs = p.top(min(max(topPrograms, notable), keptPrograms))
	addUp(d, scopes, totalSec)
}

// addUp makes the programs and the remainder add up to totalSec. The programs can exceed it a little: the
// kernel rounds each process's time, and a process brings its earlier time along when it joins the cgroup.
func addUp(d *schema.Detail, scopes schema.Scopes, totalSec float64) {
	if len(d.Programs) == 0 || scopes.CPUScope == "" {
		return
	}
	if listed := programs(d.Programs).cpuSec(); listed > totalSec {
		for i := range d.Programs {
			d.Programs[i].CPUSec = metric.Round(d.Programs[i].CPUSec*totalSec/listed, 6)
		}
	}
	d.UnattributedCPUSec = new(metric.Round(max(totalSec-programs(d.Programs).cpuSec(), 0), 6))
}
