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
	if j.whyMemoryIsUnsure() != "" || memorySize(j) >= overbookedShare*float64(j.booked.memBytes) {
		return nil
	}
	const unused = "Most of the memory booked went unused."
	fullest := j.fullestByPeak()
	f := &finding{evidence: j.peakEvidence(fullest, j.memoryPeak())}
	needed, sizer := max(memorySize(j), float64(p.floor.memBytes)), j.selfSizing()
	var how string
	if sizer.runtime != "" {
		if f.change.heapLine, how, needed = sizer.fix(needed); f.change.heapLine == "" {
			f.message = sentences(unused, noSmaller(sizer.reason()), "Set its size in its own options, and then try less.")
			return f
		}
	}
	// Files, swap, a burst, an earlier attempt, a heap's room, and what the nodes to be dropped held.
	beyond := needed - float64(fullest.peak()) + p.movedBytes
	bytes := j.memoryRequest(func(n *node) float64 { return withHeadroom(float64(n.peak()) + beyond) })
	if bytes+minMemoryFreed > j.booked.memBytes {
		return nil
	}
	ask := j.formatMemory(bytes) + ", which leaves headroom."
	if p.next.nodes > 0 {
		ask = fmt.Sprintf("%s on each node that is kept, which leaves room for what the others held.", human.Bytes(bytes))
	}
	f.message, f.change.memBytes, f.smaller = sentences(unused, "Ask for "+ask, how), bytes, true
	return f
}
