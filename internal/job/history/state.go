package history

import (
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/schema"
)

// In a list, the released key "state" has these two in place of "unfinished".
const (
	running = "running"
	killed  = "killed"
)

// States returns every state that a job can be in. An array is in the first that any task is.
func States() []string {
	return []string{running, load.Failed, killed, load.Unmeasured, load.Ended, load.Completed}
}

func stateOf(m *schema.Merged) string {
	state := load.State(m)
	switch {
	case m.Outcome == schema.OutcomeRunning:
		return running
	case state == load.Unfinished:
		return killed
	}
	return state
}
