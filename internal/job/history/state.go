package history

import (
	"time"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The clock splits a job that is unfinished into these two.
const (
	running = "running"
	killed  = "killed"
)

// States returns every state that a job can be in. An array is in the first that any task is.
func States() []string {
	return []string{running, load.Failed, killed, load.Unmeasured, load.Ended, load.Completed}
}

func stateOf(m *schema.Merged, silence time.Duration) string {
	state := load.State(m)
	switch {
	case (len(m.NodesPartial) > 0 || state == load.Unmeasured) && silence <= Patience(m):
		return running
	case state == load.Unfinished:
		return killed
	}
	return state
}

// Patience is the time after which a job's nodes are silent: three intervals, and a minute at least.
func Patience(m *schema.Merged) time.Duration {
	var interval float64
	for i := range m.PerNode {
		if n := &m.PerNode[i]; n.Partial && n.Samples > 0 {
			interval = max(interval, n.DurationSec/float64(max(n.Samples-1, 1))) // the first window is a part of one
		}
	}
	return metric.SilentAfter(interval)
}
