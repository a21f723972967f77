package logger

import (
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
)

// StartsWithin is how long a job is kept waiting for the scheduler's answer and
// the output directory. After that it goes on, and the logger catches up if it can.
const StartsWithin = scheduler.AskTimeout + 4*time.Second

// CommandPatience is how long run and stop wait for the end, so that a job script
// is held up for under 10 s. Each wait below it leaves time to report to the one above.
const CommandPatience = 9500 * time.Millisecond

// How long a logger waits at its end.
const (
	diskPatience = CommandPatience - 2*time.Second      // for this node's last writes and the merge
	peerPatience = diskPatience - 1500*time.Millisecond // of that, for the other nodes to finish
	rankPatience = 10 * time.Second                     // from its start, for the loggers of other ranks to start

	// Epilogues hold up no script, and do not all begin together.
	sitePeerPatience = 10 * time.Second

	// LongestEnd is the most that endsWithin can be.
	LongestEnd = diskPatience + sitePeerPatience
	// GoneWithin bounds the end of any logger, with the scheduler's grace period.
	GoneWithin = 30 * time.Second
)

// endsWithin bounds how long a logger takes to end, whatever the file system does.
func endsWithin(p *config.Plan) time.Duration {
	if p.Role == config.Site {
		return LongestEnd
	}
	return diskPatience
}

// deadlines says until when an end waits for the other nodes, and for everything.
func (r *recorder) deadlines(began time.Time) (peersBy, allBy time.Time) {
	peersBy, allBy = began.Add(peerPatience), began.Add(endsWithin(&r.Plan))
	if r.Plan.Role == config.Site {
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
