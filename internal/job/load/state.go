package load

import (
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// The values of the released key "state". It goes by the exit status alone, and "outcome" says more.
const (
	Completed  = "completed"
	Failed     = "failed"     // or was killed, and that is recorded
	Ended      = "ended"      // with no status recorded
	Unfinished = "unfinished" // is running, or was killed without warning
	Unmeasured = "unmeasured" // no node has reported
)

// State returns the value of a job's "state" key. No view shows it.
func State(m *schema.Merged) string {
	switch {
	case m.NumNodesReporting == 0:
		return Unmeasured
	case opt.Value(m.ExitStatus) != 0, strings.HasPrefix(m.ExitReason, "terminated"), strings.HasPrefix(m.ExitReason, "killed"):
		return Failed
	case m.ExitStatus != nil:
		return Completed
	case len(m.NodesPartial) > 0:
		return Unfinished
	}
	return Ended
}
