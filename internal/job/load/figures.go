package load

import (
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// How a job stands.
const (
	Completed  = "completed"
	Failed     = "failed"     // or was killed, and that is recorded
	Ended      = "ended"      // with no status recorded
	Unfinished = "unfinished" // is running, or was killed unwarned
	Unmeasured = "unmeasured" // no node has reported
)

// State says how a job stands.
func State(m *schema.Merged) string {
	switch {
	case m.NumNodesReporting == 0:
		return Unmeasured
	case m.ExitStatus != nil && *m.ExitStatus != 0, strings.HasPrefix(m.ExitReason, "terminated"), strings.HasPrefix(m.ExitReason, "killed"):
		return Failed
	case m.ExitStatus != nil:
		return Completed
	case len(m.NodesPartial) > 0:
		return Unfinished
	}
	return Ended
}

// MemoryPeak returns the fullest node's working peak; its total, with cache, where the log has no other.
func MemoryPeak(m *schema.Merged) (bytes *uint64, withCache bool) {
	if m.MemWorkingPeakBytesMaxNode != nil || m.MemScope == "" || m.MemPeakBytesMaxNode == 0 {
		return m.MemWorkingPeakBytesMaxNode, false
	}
	return &m.MemPeakBytesMaxNode, true
}
