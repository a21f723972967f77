// Package jobid tells apart jobs that have the same id, and names the
// directories that keep their files apart. Ids come round again, and two
// clusters can share a file system.
package jobid

import (
	"cmp"
	"math"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

const (
	// sameStartSec allows for the rounding of one start time.
	sameStartSec = 2
	// startDriftSec is how far one attempt's start may move: Slurm sets it again
	// once the nodes have booted and their Prologs have run.
	startDriftSec = 3600
	// clockSkewSec is twice the difference between clocks that MUNGE accepts.
	clockSkewSec = 600
	// overLimitSec is how long a job may outlive its time limit, by being suspended.
	overLimitSec = 24 * 3600
	// longestPauseSec is how long a job with no known limit may go unmeasured.
	longestPauseSec = 14 * 24 * 3600
)

// A Run is what some record says of a job. Times are Unix seconds, and 0 if unknown.
type Run struct {
	schema.Identity
	schema.Lineage
	// Start is the scheduler's, of this attempt.
	Start    float64
	LimitSec float64
	// First and Last are when the job was first and last seen alive.
	First, Last float64
	// Ended is true if all its loggers had stopped by Last.
	Ended bool
}

// NewRun returns a job that was seen at one time. booking may be nil.
func NewRun(id schema.Identity, lineage schema.Lineage, booking *schema.Booking, seen float64) Run {
	b := opt.Value(booking)
	return Run{Identity: id, Lineage: lineage, Start: opt.Value(b.JobStart), LimitSec: float64(opt.Value(b.WalltimeSec)), First: seen, Last: seen}
}

// IsOverBy reports whether the attempt cannot still be running at the time t.
func (r Run) IsOverBy(t float64) bool {
	if r.LimitSec == 0 {
		return r.Last > 0 && t > r.Last+longestPauseSec
	}
	began := cmp.Or(r.Start, r.First)
	return began > 0 && t > began+r.LimitSec+overLimitSec && t > r.Last+startDriftSec
}

// StartsWith reports whether the scheduler gave both the same start.
func (r Run) StartsWith(other Run) bool {
	return r.Start > 0 && other.Start > 0 && math.Abs(r.Start-other.Start) <= sameStartSec
}

// IsOnAnotherCluster is true only if both clusters are known.
func (r Run) IsOnAnotherCluster(other Run) bool { return differ(r.Cluster, other.Cluster) }

// HasAnotherName is true only if both names are known. A job can be renamed, so it proves nothing.
func (r Run) HasAnotherName(other Run) bool { return differ(r.JobName, other.JobName) }

// Differ reports whether two runs with one id are of two jobs, and not two
// regions or attempts of one. Where it cannot tell, they are of one.
func Differ(earlier, later Run) bool {
	switch {
	case earlier.IsOnAnotherCluster(later):
		return true
	case earlier.StartsWith(later):
		return false
	case differ(earlier.UserID, later.UserID), earlier.HasAnotherName(later) && differ(earlier.Project, later.Project):
		return true
	case later.Attempt > max(earlier.Attempt, 1): // a requeued job can wait for any time
		return earlier.HasAnotherName(later) && earlier.IsOverBy(later.First)
	case later.Start == 0 || later.Attempt == 0:
		return earlier.IsOverBy(later.First)
	case earlier.Start == 0:
		return earlier.First > 0 && later.Start > earlier.First+clockSkewSec
	}
	alive := earlier.Last
	if !earlier.Ended {
		alive += clockSkewSec // and it may have logged since
	}
	return later.Start > min(earlier.Start+startDriftSec, max(earlier.Start, alive))
}

func differ(a, b string) bool {
	return a != b && a != "" && b != "" && a != schema.Unknown && b != schema.Unknown
}

// MayBeMixed reports whether a summary could be of several jobs, whose logs
// the first release and logger-rs appended to one another.
func MayBeMixed(m *schema.Merged) bool {
	for i := range m.Attempts {
		a, limit := &m.Attempts[i], float64(m.BookedWalltimeSec)
		span := a.End - a.Start
		if limit > 0 && span > limit+clockSkewSec || limit == 0 && span > a.DurationSec+overLimitSec ||
			i > 0 && m.Attempts[i-1].End > a.End+clockSkewSec {
			return true
		}
	}
	return false
}

// RanBetween reports whether an attempt is the one that a scheduler says began at start and ended at stop, which may be 0.
func RanBetween(a schema.Attempt, start, stop float64) bool {
	if booked := opt.Value(opt.Value(a.Booking).JobStart); booked > 0 && math.Abs(booked-start) <= sameStartSec {
		return true
	}
	// Its start is unknown, or has moved since. The middle of its measuring is safe from both ends' delays.
	middle := (a.Start + a.End) / 2
	return start > 0 && start <= middle && (middle <= stop || stop == 0 && a.Start < start+startDriftSec)
}
