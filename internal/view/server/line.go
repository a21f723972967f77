package server

import (
	"cmp"
	"fmt"
	"net/url"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

const (
	absent       = "n/a"
	maxNameRunes = 60 // runes
)

// line is a row, formatted for the list page.
type line struct {
	URL, ID, Name, User, Dir, State, StateClass, Nodes string
	CPU, Memory, GPU, Duration, Cost, Seen             string
}

func (s *Server) lineOf(r row) line {
	l := line{
		URL: "jobs/" + r.Source.ID + s.query(url.Values{"dir": {r.Dir}}),
		ID:  name(r.JobID), Name: name(r.JobName), User: name(r.UserID), Dir: name(r.Dir),
		Nodes: fmt.Sprint(r.NodesExpected), CPU: absent, Memory: absent, GPU: absent, Duration: absent, Cost: absent, Seen: absent,
	}
	l.State, l.StateClass = outcome.Word(r.Outcome), string(outcome.SeverityOf(r.Outcome))
	if r.Stalled {
		l.State, l.StateClass = outcome.Stalled, string(outcome.Bad)
	}
	if r.NodesReporting != r.NodesExpected {
		l.Nodes = fmt.Sprintf("%d of %d", r.NodesReporting, r.NodesExpected)
	}
	if seen := time.Unix(int64(r.LastSeen), 0); r.LastSeen > 0 && r.Source.Live != nil {
		l.Seen = human.Seconds(max(time.Since(seen), 0).Truncate(time.Second).Seconds()) + " ago"
	} else if r.LastSeen > 0 {
		l.Seen = seen.Format("2006-01-02 15:04")
	}
	if now := r.Source.Live; now != nil {
		l.formatNow(now)
	} else {
		l.formatEnded(&r.Row)
	}
	return l
}

func (l *line) formatNow(now *live.Job) {
	if busy, cpus := now.Sum(metric.CPU), now.Sum(metric.CPUsAllowed); busy != nil && cpus != nil {
		l.CPU = human.Percent(*busy / *cpus) + " of " + human.Number(*cpus)
	}
	if memory := cmp.Or(now.Sum(metric.MemWorking), now.Sum(metric.MemTotal)); memory != nil {
		l.Memory = human.Bytes(uint64(min(*memory, 1<<63)))
	}
	if busy := now.GPUBusyPct(); busy != nil {
		l.GPU = human.Percent(*busy)
	}
}

func (l *line) formatEnded(r *history.Row) {
	if r.DurationSec != nil {
		l.Duration = human.Seconds(*r.DurationSec)
	}
	if r.CPUBookingUsedPct != nil {
		l.CPU = human.Percent(*r.CPUBookingUsedPct)
	}
	if r.SU != nil {
		l.Cost = billing.SU(*r.SU)
	}
}

// name keeps a user's text from reordering a line, or filling the page. The template keeps it from being markup.
func name(text string) string {
	if text == schema.Unknown {
		return ""
	}
	return human.Clip(text, maxNameRunes)
}
