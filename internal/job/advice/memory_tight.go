package advice

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	codeMemoryTight = "memory_tight"
	tightShare      = 0.9
)

// fullest returns the node that came nearest to its limit, and its peak as a share of that; 0 if that is unknown.
func (j *job) fullest(peak func(*node) uint64) (fullest *node, share float64) {
	for _, n := range j.nodes {
		charged := peak(n)
		if n.MemScope == schema.ScopeJob { // huge pages are working memory, but need not be charged to the limit
			charged = min(charged, n.MemPeakBytes)
		}
		if limit := float64(j.limit(n)); n.MemScope != "" && limit > 0 && float64(charged)/limit > share {
			fullest, share = n, float64(charged)/limit
		}
	}
	return fullest, share
}

// memoryTight: a node came near its limit.
func memoryTight(p *plan, j *job) *finding {
	fullest, share := j.fullest(j.leastPeak)
	if p.found(codeOOM) || share <= tightShare {
		return nil
	}
	swapped := float64(opt.Value(j.SwapPeakBytesMaxNode)) / float64(j.limit(fullest))
	change, ask := j.moreMemory(headroom * (share + swapped))
	var caveat string
	if fullest.MemWorkingPeakBytes == nil {
		caveat = "If that was mostly page cache, as in a job that reads much, no more is needed."
	}
	return &finding{
		message:  sentences("Memory was nearly full, and a job that needs more than its limit is killed.", ask, caveat),
		evidence: j.peakEvidence(fullest, j.leastPeak(fullest)), change: change, urgent: true,
	}
}
