package logger

import (
	"time"

	"github.com/jobmon/jobmon/internal/agent/config"
	"github.com/jobmon/jobmon/internal/agent/timeout"
)

// endsWithin bounds how long a logger takes to end, whatever the file system does.
func endsWithin(p *config.Plan) time.Duration {
	if p.Role == config.Site {
		return timeout.SiteEnd
	}
	return timeout.LoggerEnd
}

// deadlines says until when an end waits for the other nodes, and for everything.
func (r *recorder) deadlines(began time.Time) (peersBy, allBy time.Time) {
	peersBy, allBy = began.Add(timeout.OtherNodes), began.Add(endsWithin(&r.Plan))
	if r.Plan.Role == config.Site {
		peersBy = began.Add(timeout.SiteOtherNodes)
	}
	if r.drain != nil {
		// The others may sample for as long as the grace lasts.
		peersBy = r.drain.deadline.Add(timeout.AfterGrace)
		if merged := peersBy.Add(timeout.Merge); merged.After(allBy) {
			allBy = merged
		}
	}
	return peersBy, allBy
}
