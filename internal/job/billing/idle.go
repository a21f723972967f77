package billing

import "github.com/jobmon/jobmon/schema"

// idleShare returns the share of a charge that would have been saved by booking only what was used:
// the mean of busy CPUs and GPUs, and each node's peak memory. A node, period or resource that was not
// measured does not count as idle.
//
// It uses only values that a merge from summaries and a merge from logs both have, so that the two agree.
func (c charge) idleShare(m *schema.Merged) float64 {
	a, whole := c.attempt, c.queue.formula.units(c.booked).exact
	if whole <= 0 || a.DurationSec <= 0 || len(a.Hosts) == 0 {
		return 0
	}
	nodesMeasured := float64(len(a.Hosts)) / c.booked.Nodes
	if len(m.Attempts) == 1 && len(m.PerNode) > 0 {
		var seconds float64
		for i := range m.PerNode {
			if m.PerNode[i].CPUScope != "" {
				seconds += min(m.PerNode[i].DurationSec, a.DurationSec)
			}
		}
		nodesMeasured = seconds / a.DurationSec / c.booked.Nodes
	}
	if nodesMeasured <= 0 {
		return 0
	}

	used := c.booked
	used.GPUs *= gpuShareBusy(m, c.booked.GPUs*nodesMeasured)
	busyCPUs := a.CPUCoreSeconds / a.DurationSec / nodesMeasured
	used.CPUs = min(used.CPUs, max(busyCPUs, used.GPUs*float64(c.queue.CPUsPerGPU), 0))
	if peak, ok := meanMemoryPeak(m); ok {
		used.MemBytes = min(used.MemBytes, peak*c.booked.Nodes)
	}
	measured := min(nodesMeasured, 1) * min(a.DurationSec/3600/c.hours, 1)
	return measured * (1 - c.queue.formula.units(used).exact/whole)
}

// gpuShareBusy assumes that an expected GPU with no reading was busy.
func gpuShareBusy(m *schema.Merged, expected float64) float64 {
	var idle float64
	for i := range m.GPUs {
		if pct := m.GPUs[i].UtilPctAvg; pct != nil {
			idle += 1 - min(max(*pct, 0), 100)/100
		}
	}
	return 1 - idle/max(expected, float64(len(m.GPUs)), 1)
}

func meanMemoryPeak(m *schema.Merged) (bytes float64, ok bool) {
	var nodes float64
	for i := range m.PerNode {
		switch n := &m.PerNode[i]; {
		case n.MemWorkingPeakBytes != nil:
			bytes, nodes = bytes+float64(*n.MemWorkingPeakBytes), nodes+1
		case n.MemScope != "" && n.MemPeakBytes > 0:
			bytes, nodes = bytes+float64(n.MemPeakBytes), nodes+1
		}
	}
	return bytes / nodes, nodes > 0
}
