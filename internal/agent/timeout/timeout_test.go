package timeout

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
)

func TestAnInnerWaitExpiresFirst(t *testing.T) {
	const (
		ask          = scheduler.AskTimeout
		timeToReport = 100 * time.Millisecond
	)
	var grace time.Duration
	for _, s := range known.All() {
		grace = max(grace, s.Traits().Grace)
	}
	for name, outerFirst := range map[string][]time.Duration{
		"a relay's start":              {RelayStart, LoggerStart + Launch},
		"a launched logger's start":    {Launch, LogClaim + PublishedBooking},
		"a logger's start":             {LoggerStart, Booking, ask},
		"a start during an end":        {Connect, LogClaim, SiteEnd},
		"a job script":                 {10 * time.Second, CommandEnd + LastMessage},
		"the end of a region":          {CommandEnd, RelayEnd, Launchers, LoggerEnd, OtherNodes},
		"a logger's last reply":        {CommandEnd, LoggerEnd + Cleanup},
		"loggers without launchers":    {RelayEnd, Orphans + Merge},
		"an epilogue":                  {Exit, Epilog, SiteEnd, SiteOtherNodes, FirstNodeExit, ask},
		"a cancelled job":              {Exit, grace + AfterGrace + Merge},
		"a relay of a cancelled job":   {OrphansAfterGrace, AfterGrace + Merge},
		"a cancelled job's own status": {AfterGrace, ExitStatus},
	} {
		for i, inner := range outerFirst[1:] {
			if outer := outerFirst[i]; outer-inner < timeToReport {
				t.Errorf("%s: a wait of %v contains one of %v", name, outer, inner)
			}
		}
	}
}

func TestRunReturnsAtTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck, began := make(chan struct{}), time.Now()
		defer close(stuck)
		if !Run(time.Second, func() {}) || Run(time.Second, func() { <-stuck }) || time.Since(began) != time.Second {
			t.Errorf("want true at once and false after 1s; took %v", time.Since(began))
		}
	})
}
