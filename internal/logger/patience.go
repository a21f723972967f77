package logger

import (
	"time"

	"github.com/jobmon/jobmon/internal/plan"
)

// How long a logger waits at its end. A job script is held up for under 10 s in all.
const (
	diskPatience = 7500 * time.Millisecond // for this node's last writes and the merge
	peerPatience = 6 * time.Second         // of that, for the other nodes to finish
	rankPatience = 10 * time.Second        // from its start, for the loggers of other ranks to start

	// Epilogues hold up no script, and do not all begin together.
	sitePeerPatience = 10 * time.Second

	// LongestEnd is the most that EndsWithin can be.
	LongestEnd = diskPatience + sitePeerPatience
	// GoneWithin bounds the end of any logger, with the scheduler's grace period.
	GoneWithin = 30 * time.Second
)

// EndsWithin bounds how long a logger takes to end, whatever the file system does.
func EndsWithin(p *plan.Plan) time.Duration {
	if p.Role == plan.Site {
		return LongestEnd
	}
	return diskPatience
}

// deadlines says until when an end waits for the other nodes, and for everything.
func (r *recorder) deadlines(began time.Time) (peersBy, allBy time.Time) {
	peersBy, allBy = began.Add(peerPatience), began.Add(EndsWithin(&r.Plan))
	if r.Plan.Role == plan.Site {
		peersBy = began.Add(sitePeerPatience)
	}
	if r.drain != nil {
		// The others may sample for as long as the grace lasts.
		peersBy = r.drain.deadline.Add(3 * time.Second)
		if merged := peersBy.Add(diskPatience - peerPatience); merged.After(allBy) {
			allBy = merged
		}
	}
	return peersBy, allBy
}
