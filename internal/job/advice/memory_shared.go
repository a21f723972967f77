package advice

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const codeSharedPages = "shared_pages"

// leastPeak is the least that a node's peak can have been. In a process tree the peak is an upper
// bound, because a shared page counts once for each process. A smaller request goes by that bound,
// and a larger one by this.
func (j *job) leastPeak(n *node) uint64 {
	switch {
	case n.MemScope != schema.ScopeProcessTree:
		return n.peak()
	case n.MemWorkingLeastPeakBytes != nil:
		return min(*n.MemWorkingLeastPeakBytes, n.peak())
	}
	procs := j.NProcsPeakMaxNode
	if len(j.Programs) > 0 {
		procs = j.largestProgram().ProcsPeak
	}
	return n.peak() / max(procs, 1)
}

func (j *job) fullestByPeak() *node {
	return highest(j.nodes, func(n *node) float64 { return float64(n.peak()) })
}

// memoryIsOverstated is true if the peak leaves nothing to free, and shared pages may be much of it.
func (j *job) memoryIsOverstated() bool {
	n := j.fullestByPeak()
	return float64(n.peak()) > max(headroom*float64(j.leastPeak(n)), overbookedShare*float64(j.booked.memBytes))
}

// sharedPages: memory looks full, but only if no page is shared.
func sharedPages(p *plan, j *job) *finding {
	n, share := j.fullest((*node).peak)
	if share <= tightShare || p.found(codeOOM, codeMemoryTight) {
		return nil
	}
	return &finding{
		message: "The memory peak may be overstated: with no job cgroup, pages that processes share count once for each of them. " +
			"By itself it is no reason to ask for more.",
		evidence: fmt.Sprintf("the processes add up to %s of %s booked, and may have held as little as %s",
			human.Bytes(n.peak()), human.Bytes(j.limit(n)), human.Bytes(j.leastPeak(n))),
	}
}
