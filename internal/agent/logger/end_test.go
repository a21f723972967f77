package logger

import (
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/agent/control"
	"github.com/jobmon/jobmon/internal/collect/scheduler"
	"github.com/jobmon/jobmon/schema"
)

func TestOnlyAnUnexplainedTERMAtTheLimitIsATimeout(t *testing.T) {
	r := &recorder{Logger: &Logger{}}
	r.Plan.Job.Booking = schema.Booking{JobStart: new(1000.0), WalltimeSec: new(uint64(60))}
	for _, c := range []struct {
		exit     schema.Exit
		at       int64
		timedOut bool
	}{
		{scheduler.Terminated(), 1059, false},
		{scheduler.Terminated(), 1060, true},
		{schema.Exit{ExitStatus: new(143), ExitReason: "in another release's words"}, 1060, true},
		{scheduler.Requeued(), 1060, false},
		{schema.ExitOf(new(1)), 1060, false},
		{schema.ExitOf(nil), 1060, false},
	} {
		if got := r.detectTimeLimit(control.Request{Exit: &c.exit}, time.Unix(c.at, 0)); (got.ExitReason == scheduler.TimedOut().ExitReason) != c.timedOut {
			t.Errorf("%q at %d became %q", c.exit.ExitReason, c.at, got.ExitReason)
		}
	}
}
