package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeIdleGPU = "idle_gpu"
	idleGPUPct  = 15
	// A GPU can be given up only if it was never busy, and never held this much. A program that only opens it takes more.
	unusedGPUBytes = 64 * mib
)

// gpuBusyPct is nil for a MIG instance that has no profiling metrics.
func gpuBusyPct(g *schema.GPUSummary) *float64 { return cmp.Or(g.UtilPctAvg, g.SMActivePctAvg) }

func gpuIsIdle(g *schema.GPUSummary) bool { return gpuBusyPct(g) != nil && *gpuBusyPct(g) < idleGPUPct }

// gpuWasUsed is also true if that is unknown.
func gpuWasUsed(g *schema.GPUSummary) bool {
	return g.UtilPctPeak == nil || *g.UtilPctPeak > 0 || g.MemUsedPeakBytes == nil || *g.MemUsedPeakBytes >= unusedGPUBytes
}

// gpusUsed is the most on any node.
func (j *job) gpusUsed() (most int) {
	if j.sharesGPU {
		return 1
	}
	for _, n := range j.nodes {
		unused := slices.DeleteFunc(slices.Clone(n.gpus), func(g *schema.GPUSummary) bool {
			return gpuWasUsed(g) || g.MeasuredSec < minMeasuredShare*n.DurationSec
		})
		most = max(most, max(opt.Value(j.booked.gpus), len(n.gpus))-len(unused))
	}
	return most
}

func idleGPUSize(j *job) float64 {
	var busy float64
	for _, g := range j.gpus() {
		busy += opt.Value(gpuBusyPct(g))
	}
	return float64(j.gpusUsed()) + busy/1e6
}

func gpuName(g *schema.GPUSummary) string { return fmt.Sprintf("GPU %d on %s", g.Index, g.Hostname) }

// idleGPU: a GPU of the job's had little or nothing to do.
func idleGPU(p *plan, j *job) *finding {
	var names []string
	var most float64
	var held uint64
	for _, n := range j.working() { // the idle_node rule covers an idle node's GPUs
		for _, g := range n.gpus {
			if gpuIsIdle(g) && g.MeasuredSec >= n.DurationSec/2 {
				names, most = append(names, gpuName(g)), max(most, *gpuBusyPct(g))
				held = max(held, opt.Value(g.MemUsedPeakBytes))
			}
		}
	}
	if !j.observed() || names == nil {
		return nil
	}
	f := &finding{evidence: fmt.Sprintf("%s: %s busy", human.List(names), human.Percent(most)), waste: (1 - most/100) * float64(len(names)) / float64(len(j.gpus()))}
	if held >= unusedGPUBytes {
		f.evidence += ", with up to " + human.Bytes(held) + " of memory in use"
	}
	idle, booked, used := fmt.Sprintf("%d of %s", len(names), human.Count(len(j.gpus()), "GPU")), opt.Value(j.booked.gpus), j.gpusUsed()
	if used >= max(booked, len(j.nodes[0].gpus)) {
		f.message = idle + " mostly waited. The job had each one open or at work, and may fail with fewer. " +
			"Look at what feeds the work: data loading, batch size, and stages that run only on CPUs."
		return f
	}
	f.message = idle + " went unused. Check that the program is told to use them all."
	if used == 0 {
		f.message = "No GPU was used. Check that the program was built for GPUs and finds them."
	}
	switch why := p.whyNoSmaller(j); {
	case why != "":
		f.message = sentences(f.message, noSmaller(why))
	case used == 0:
		f.message += " If it needs none, use a queue without GPUs."
		if f.smaller = booked > 0 && j.cpusPerGPU() == 0 && !j.uneven; f.smaller {
			f.change.gpus = new(0)
		}
	case j.wholeNodesOnly() && p.next.nodes != 1:
		f.message += " If it cannot, put the work on fewer nodes: here a job of several books each one whole."
	default:
		p.fewerGPUs(j, f, used)
	}
	return f
}

// fewerGPUs also gives up the CPUs that came with them, if the job can do without those.
func (p *plan) fewerGPUs(j *job, f *finding, gpus int) {
	change, tied, needed := request{gpus: &gpus}, j.cpusPerGPU()*gpus, highest(p.jobs, cpuSize).cpusAtPeak()
	switch {
	case tied == 0 || tied >= j.booked.cpus:
	case needed <= tied && j.gadi, needed <= tied && tied%j.booked.tasks == 0:
		change.cpus = tied
	case j.gadi: // Gadi accepts no other number of CPUs
		f.message += fmt.Sprintf(" Giving them up would leave it %s, and it used up to %d.", human.Count(tied, "CPU"), needed)
		return
	}
	f.message += " If it cannot, ask for " + human.Count(gpus, "GPU") + j.onEachNode() + "."
	if opt.Value(j.booked.gpus) > 0 && !j.uneven {
		f.change, f.smaller = change, true
	}
}
