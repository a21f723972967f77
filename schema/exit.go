package schema

import "fmt"

// Exit is how a job or a region of one ended.
type Exit struct {
	// The status as a shell reports it: 128+N after signal N. Null if unknown.
	ExitStatus *int `json:"exit_status" schema:"signed"`
	// Begins with "completed", "failed", "terminated", "killed" or "unknown".
	ExitReason string `json:"exit_reason"`
}

// ExitOf returns status, which may be nil, with the reason that goes with it.
func ExitOf(status *int) Exit {
	return Exit{ExitStatus: status, ExitReason: reasonFor(status)}
}

func reasonFor(status *int) string {
	switch {
	case status == nil:
		return Unknown
	case *status == 0:
		return "completed"
	case *status == 130:
		return "terminated: SIGINT"
	case *status == 137:
		return "killed: SIGKILL"
	case *status == 143:
		return "terminated: SIGTERM"
	case *status > 128:
		return fmt.Sprintf("terminated by signal %d", *status-128)
	}
	return fmt.Sprintf("failed with exit status %d", *status)
}

// The outcomes of a job.
const (
	OutcomeRunning     = "running"
	OutcomeCompleted   = "completed"
	OutcomeFailed      = "failed"
	OutcomeTimeout     = "timeout"
	OutcomeOutOfMemory = "out_of_memory"
	OutcomeCancelled   = "cancelled"
	OutcomeUnknown     = "unknown"
)
