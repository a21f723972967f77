package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/internal/collect/scheduler/known"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/schema"
)

// askTimeout is short, since the files alone give nearly the whole answer.
const askTimeout = 3 * time.Second

// askEnd asks the job's scheduler how it ended. It returns nil if the scheduler
// is not here, has forgotten the job, or knows another by its id.
func askEnd(m *schema.Merged) (*schema.Exit, error) {
	if len(m.Attempts) == 0 || slices.Contains(strings.Split(os.Getenv("JOBMON_DISABLE"), ","), schema.SourceScheduler) {
		return nil, nil
	}
	last := m.Attempts[len(m.Attempts)-1]
	asker, canAsk := known.Named(opt.Value(last.Booking).Scheduler).(scheduler.EndAsker)
	if !canAsk {
		return nil, nil
	}
	end, ended, err := asker.AskEnd(m.JobID, os.Environ(), time.Now().Add(askTimeout))
	if errors.Is(err, scheduler.ErrTimeout) {
		return nil, fmt.Errorf("the scheduler did not say in %v how job %s ended; JOBMON_DISABLE=scheduler saves the wait", askTimeout, m.JobID)
	}
	if !ended || !jobid.RanBetween(last, end.Start, end.Stop) {
		return nil, nil
	}
	return &end.Exit, nil
}
