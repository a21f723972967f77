package outcome_test

import (
	"testing"
	"time"

	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// tests/commands has the jobs of one attempt, in every view.

func TestOnlyTheLastAttemptsOOMKillsCount(t *testing.T) {
	for _, c := range []struct {
		name      string
		kills     [2]uint64
		status    int
		want      string
		needsLogs bool
	}{
		{"in the first", [2]uint64{1, 0}, 0, "completed", false},
		{"in the first, and the last was killed", [2]uint64{1, 0}, 137, "failed", false},
		{"in the last", [2]uint64{0, 1}, 0, "out_of_memory", false},
		{"an old summary, exit 0", [2]uint64{}, 0, "completed", true},
		{"an old summary, killed", [2]uint64{}, 137, "out_of_memory", true},
	} {
		m := &schema.Merged{NumNodesReporting: 1, Exit: schema.ExitOf(&c.status), Attempts: []schema.Attempt{{OOMKills: c.kills[0]}, {OOMKills: c.kills[1]}}}
		m.OOMKills = new(uint64(1))
		if got, needs := outcome.Of(m, time.Now()), outcome.NeedsLogs(m); got != c.want || needs != c.needsLogs {
			t.Errorf("%s: got %s and %v, want %s and %v", c.name, got, needs, c.want, c.needsLogs)
		}
	}
}

func TestAJobRunsWhileAnyOpenLogIsRecent(t *testing.T) {
	end := time.Unix(1_800_000_000, 0)
	for _, c := range []struct {
		name     string
		lastSeen time.Duration // before the job's last record
		interval float64
		now      time.Duration // after it
		want     string
	}{
		{"recent", 0, 1, 59 * time.Second, "running"},
		{"silent", 0, 1, 61 * time.Second, "unknown"},
		{"slow samples", 0, 600, 20 * time.Minute, "running"},
		{"one node died long before the others ended", time.Hour, 1, 0, "unknown"},
		{"the same, with our clock behind", time.Hour, 1, -2 * time.Hour, "unknown"},
	} {
		m := &schema.Merged{
			NumNodesReporting: 2, NodesPartial: []string{"n2"}, TEnd: end.Format(schema.TimeLayout),
			PerNode: []schema.MergedNode{{}, {Partial: true, LastSeen: float64(end.Add(-c.lastSeen).Unix()), IntervalSec: c.interval}},
		}
		if got := outcome.Of(m, end.Add(c.now)); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}
