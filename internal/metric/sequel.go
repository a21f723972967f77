package metric

import (
	"strings"
	"time"

	"github.com/jobmon/jobmon/schema"
)

// Requeued ends the exit_reason of an attempt that another is to follow.
const Requeued = "(requeued)"

// SequelWithin returns how long after a segment's end a follower waits for
// another. The files do not tell the end of a region from the end of its job.
// They tell of a requeue only where an epilogue saw it, and never of a job that
// was then cancelled in the queue.
func SequelWithin(exit schema.Exit) time.Duration {
	if strings.HasSuffix(exit.ExitReason, Requeued) {
		return time.Hour
	}
	return 5 * time.Second
}
