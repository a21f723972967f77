package advice

const (
	codeMemoryTight = "memory_tight"
	tightShare      = 0.9
)

// memoryTight: a node came near its limit.
func memoryTight(p *plan, j *job) *finding {
	fullness := func(n *node) float64 {
		if n.MemScope == "" || j.limit(n) == 0 {
			return 0
		}
		return float64(n.peak()) / float64(j.limit(n))
	}
	fullest := highest(j.nodes, fullness)
	if p.found(codeOOM) || fullness(fullest) <= tightShare {
		return nil
	}
	swapped := float64(value(j.SwapPeakBytesMaxNode)) / float64(j.limit(fullest))
	change, ask := j.moreMemory(headroom * (fullness(fullest) + swapped))
	var doubt string
	if fullest.MemWorkingPeakBytes == nil {
		doubt = "If that was mostly page cache, as in a job that reads much, no more is needed."
	}
	return &finding{
		message:  sentences("Memory was nearly full, and a little more would have had the job killed.", ask, doubt),
		evidence: j.peakEvidence(fullest, fullest.peak()), change: change,
	}
}
