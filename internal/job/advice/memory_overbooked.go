package advice

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
)

const (
	codeMemoryOverbooked = "memory_overbooked"
	overbookedShare      = 0.5
	// Less than this on a node is not worth an edit.
	minMemoryFreed = 512 * mib
)

func (j *job) memoryMeasured() bool {
	return j.memoryPeak() > 0 && !slices.ContainsFunc(j.nodes, func(n *node) bool { return n.MemScope == "" })
}

// memoryOverbooked: even the fullest node left most of its memory unused.
func memoryOverbooked(p *plan, j *job) *finding {
	if p.whyNoSmaller(j) != "" || p.found(codeOOM, codeMemoryGrowth, codeMemoryTight) || opt.Value(j.OOMKills) > 0 {
		return nil
	}
	if j.whyKeepMemory() != "" || memorySize(j) >= overbookedShare*float64(j.booked.memBytes) {
		return nil
	}
	fullest := highest(j.nodes, func(n *node) float64 { return float64(n.peak()) })
	// Swap, a burst, an earlier attempt, and what the nodes to be dropped held.
	beyond := memorySize(j) - float64(fullest.peak()) + p.movedBytes
	bytes := j.memoryRequest(func(n *node) float64 { return withHeadroom(float64(n.peak()) + beyond) })
	bytes = max(bytes, p.floor.memBytes)
	if bytes+minMemoryFreed > j.booked.memBytes {
		return nil
	}
	ask := j.formatMemory(bytes) + ", which leaves headroom."
	if p.next.nodes > 0 {
		ask = fmt.Sprintf("%s on each node that is kept, which leaves room for what the others held.", human.Bytes(bytes))
	}
	return &finding{
		message:  "Most of the memory booked went unused. Ask for " + ask,
		evidence: j.peakEvidence(fullest, j.memoryPeak()), change: request{memBytes: bytes}, smaller: true,
	}
}
