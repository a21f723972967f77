package metric

import (
	"cmp"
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

// Interval returns the seconds between samples. logger-rs does not log them.
func Interval(s *schema.Sample) float64 { return cmp.Or(s.IntervalSec, s.DtSec) }

// SilentAfter returns how long a node may log nothing before it is silent:
// three intervals, and a minute at least.
func SilentAfter(intervalSec float64) time.Duration {
	const longestIntervalSec = 86400 // beyond it, a number is damage
	return max(time.Duration(3*min(intervalSec, longestIntervalSec)*float64(time.Second)), time.Minute)
}
