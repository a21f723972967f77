package history

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// soonSec is how far ahead a steady climb of memory counts as about to reach the limit.
const soonSec = 3600

// memLimitUsedPct is the peak of the node that came nearest to its limit, or else to its share of the booking.
func memLimitUsedPct(m *schema.Merged) (pct *float64) {
	var booked uint64
	if m.SUInputs != nil {
		booked = opt.Value(m.SUInputs.MemBytes) / uint64(max(load.NodesOf(m), 1))
	}
	for i := range m.PerNode {
		n := &m.PerNode[i]
		peak, limit := opt.Or(n.MemWorkingPeakBytes, n.MemPeakBytes), cmp.Or(opt.Value(n.MemLimitBytes), booked)
		if n.MemScope != "" && peak > 0 && limit > 0 {
			pct = opt.Max(pct, new(100*float64(peak)/float64(limit)))
		}
	}
	return pct
}

// isNearMemoryLimit is true of a running job whose warning of full memory still holds, or
// whose memory will fill soon and before its time is up.
func isNearMemoryLimit(m *schema.Merged) bool {
	if m.Outcome != schema.OutcomeRunning || len(m.Attempts) == 0 {
		return false
	}
	last := &m.Attempts[len(m.Attempts)-1]
	if g := m.MemoryGrowth; g != nil && g.LimitAt != nil {
		inSec := *g.LimitAt - last.End
		if inSec < soonSec && (m.BookedWalltimeSec == 0 || last.SUInputs.WalltimeUsedSec+inSec < float64(m.BookedWalltimeSec)) {
			return true
		}
	}
	// A log that cannot tell page cache apart is full whenever the job reads much.
	return m.MemWorkingPeakBytesMaxNode != nil && slices.ContainsFunc(m.Warnings, func(w schema.Warning) bool {
		return w.Kind == schema.WarningMemory && last.End-w.End < outcome.SilentAfter(m).Seconds()
	})
}
