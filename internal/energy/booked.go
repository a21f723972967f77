package energy

import (
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// booking is what a job held, times the time for which it held it, over all its attempts.
type booking struct {
	nodeSeconds, cpuSeconds, gibSeconds, gpuSeconds float64
	// gpus is their number in the last attempt; nil if that is unknown.
	gpus *int
	last schema.Booking
}

func bookedBy(m *schema.Merged) (b booking) {
	for i := range m.Attempts {
		a := &m.Attempts[i]
		in, nodes := &a.SUInputs, len(a.Hosts)
		if i == len(m.Attempts)-1 {
			nodes, b.gpus, b.last = max(nodes, opt.Value(m.NumNodesAllocated)), in.NGPUs, opt.Value(a.Booking)
		}
		seconds := max(in.WalltimeUsedSec, 0)
		b.nodeSeconds += float64(nodes) * seconds
		b.gibSeconds += float64(opt.Value(in.MemBytes)) / (1 << 30) * seconds
		b.gpuSeconds += float64(max(opt.Value(in.NGPUs), 0)) * seconds
		if in.NCPUs == nil || in.NCPUsSource == "cpusets" && !isTheJobs(m, schema.SourceCpuset) {
			b.cpuSeconds += a.CPUCoreSeconds // the CPUs that it could see were not all its own
		} else {
			b.cpuSeconds += float64(max(*in.NCPUs, 0)) * seconds
		}
	}
	if b.gpus == nil && isTheJobs(m, schema.SourceGPU) {
		for i := range m.GPUs {
			b.gpuSeconds += m.GPUs[i].MeasuredSec
		}
	}
	return b
}

// isTheJobs reports whether some node measured a source for the job alone, and none for more than the job.
func isTheJobs(m *schema.Merged, source string) bool {
	has := func(ownScope bool) bool {
		return slices.ContainsFunc(m.Sources, func(s schema.SourceCoverage) bool {
			return s.Name == source && s.Scope != "" && (s.Scope == schema.ScopeJob) == ownScope
		})
	}
	return has(true) && !has(false)
}

func (b booking) cpuJoules(r Rates) *float64 {
	if r.WattsPerCPU == nil {
		return nil
	}
	return new(b.cpuSeconds**r.WattsPerCPU + b.gibSeconds*opt.Value(r.WattsPerGiB))
}

func (b booking) gpuJoules(r Rates) *float64 {
	if r.WattsPerGPU == nil {
		return nil
	}
	return new(b.gpuSeconds * *r.WattsPerGPU)
}

// othersBusyShare is the part of a node's CPUs that others must keep busy to show that the node is shared.
const othersBusyShare = 0.1

// shareOf returns the part of a node that was the job's: that of the CPUs which it held. So the shares of
// the jobs on a node add up to 1 at most. It returns 0 if that cannot be told.
func (b booking) shareOf(m *schema.Merged, n *schema.MergedNode) float64 {
	node := opt.Value(n.Inventory)
	if b.last.Exclusive {
		return 1
	} else if node.Threads <= 0 {
		return 0
	}
	threads, allowed, booked := float64(node.Threads), float64(n.CPUs), float64(opt.Value(n.BookedCPUs))
	if booked <= 0 && b.last.NCPUs != nil {
		booked = float64(*b.last.NCPUs) / float64(max(opt.Value(m.NumNodesAllocated), len(m.PerNode)))
	}
	// A scheduler may count cores, and give the job their threads.
	perCore := threads / float64(max(node.Cores, 1))
	if node.Cores > 0 && allowed > booked && allowed <= booked*perCore && isTheJobs(m, schema.SourceCpuset) {
		booked = allowed
	}
	busy := (opt.Value(n.NodeCPUUserPctAvg) + opt.Value(n.NodeCPUSystemPctAvg)) / 100 * threads * n.DurationSec
	others := max(busy-n.CPUCoreSeconds, 0)
	switch {
	case booked > 0 && booked < threads:
		return booked / threads
	case booked > 0 && (others <= othersBusyShare*threads*n.DurationSec || n.CPUScope != schema.ScopeJob):
		return 1
	case booked <= 0 && allowed > 0 && allowed < threads:
		return allowed / threads
	case n.NodeCPUUserPctAvg == nil || n.CPUCoreSeconds <= 0:
		return 0
	}
	// Nothing was booked, or others ran on what was. The share is that of the CPU time, and never quite all.
	return min(n.CPUCoreSeconds/(n.CPUCoreSeconds+others), almostWhole)
}

const almostWhole = 1 - 1e-12
