package jobid

import (
	"testing"
)

func TestDiffer(t *testing.T) {
	const t0, minute, hour, day = 1_800_000_000, 60, 3600, 86400
	// The earlier job had an hour booked, and ran for ten minutes.
	earlier := Run{
		UserID: "ada", JobName: "train", Project: "p1", Cluster: "a", Attempt: 1,
		Start: t0, LimitSec: hour, First: t0 + 1, Last: t0 + 10*minute, Ended: true,
	}
	for _, c := range []struct {
		name        string
		start, seen float64 // after t0; a negative start is unknown
		change      func(earlier, later *Run)
		want        bool
	}{
		{"a second region", 0, 20 * minute, nil, false},
		{"a second region, after a month's suspension", 0, 30 * day, nil, false},
		{"a second region with no answer from the scheduler", -1, 20 * minute, nil, false},
		{"the job was renamed", 0, 20 * minute, func(_, l *Run) { l.JobName, l.Project = "x", "y" }, false},
		{"Slurm moved the start after the Prolog", 30, 31, func(e, _ *Run) { e.Last, e.Ended = t0+1, false }, false},
		{"a requeue, a month later", 30 * day, 30 * day, func(_, l *Run) { l.Attempt = 2 }, false},
		{"a logger left from an earlier attempt", -1, 20 * minute, func(e, _ *Run) { e.Attempt = 2 }, false},
		{"the first query failed", 0, 20 * minute, func(e, _ *Run) { e.Start = 0 }, false},
		{"no limit, and a week's pause", -1, 7 * day, func(e, _ *Run) { e.LimitSec = 0 }, false},

		{"a month later", 30 * day, 30 * day, nil, true},
		{"a minute after its end", 11 * minute, 11 * minute, nil, true},
		{"a month later with no answer from the scheduler", -1, 30 * day, nil, true},
		{"a month later, and neither has a limit or a start", -1, 30 * day, func(e, _ *Run) { e.Start, e.LimitSec = 0, 0 }, true},
		{"the earlier one had been requeued", 30 * day, 30 * day, func(e, _ *Run) { e.Attempt = 3 }, true},
		{"the new one has been requeued, and has another name", 30 * day, 30 * day, func(_, l *Run) { l.Attempt, l.JobName = 2, "x" }, true},
		{"the earlier one was killed", 30 * minute, 30 * minute, func(e, _ *Run) { e.Ended = false }, true},
		{"another cluster, at the same moment", 0, 1, func(_, l *Run) { l.Cluster = "b" }, true},
		{"another user", -1, 1, func(_, l *Run) { l.UserID = "bob" }, true},
	} {
		e, later := earlier, earlier
		if later.Start, later.First = t0+c.start, t0+c.seen; c.start < 0 {
			later.Start = 0
		}
		if c.change != nil {
			c.change(&e, &later)
		}
		if got := Differ(e, later); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
