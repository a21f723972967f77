package page

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/explain"
	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/internal/timeline"
	"github.com/jobmon/jobmon/schema"
)

const mostNotes = 5

type header struct {
	ID, Name string
	// Mood is "good", "bad", "live" or "unknown".
	State, Mood string
	Facts       [][2]string
	// Doubts say what the figures leave out.
	Doubts []string
}

func headerOf(job explain.Job, picture *timeline.Timeline, now time.Time) header {
	m := job.Merged
	h := header{ID: name(m.JobID), Name: name(known(m.JobName))}
	h.State, h.Mood = stateOf(m, picture, float64(now.UnixMilli())/1000)
	facts := [][2]string{{"User", m.UserID}, {"Project", m.Project}, {"Queue", m.Queue}, {"Cluster", m.Cluster}, nodesFact(m)}
	if m.ArrayIndex != nil {
		facts = append(facts, [2]string{"Array", fmt.Sprintf("%s, task %d", m.ArrayJobID, *m.ArrayIndex)})
	}
	if m.Attempt > 1 {
		facts = append(facts, [2]string{"Attempt", fmt.Sprint(m.Attempt)})
	}
	if start, err := time.Parse(schema.TimeLayout, m.TStart); err == nil && m.NumNodesReporting > 0 {
		facts = append(facts, [2]string{"Started", start.Format("2006-01-02 15:04:05 -0700")})
	}
	for _, fact := range facts {
		if known(fact[1]) != "" {
			h.Facts = append(h.Facts, [2]string{fact[0], name(fact[1])})
		}
	}

	if len(m.NodesMissing) > 0 {
		h.Doubts = append(h.Doubts, "Missing, and in no total: "+human.List(m.NodesMissing))
	}
	if len(m.NodesPartial) > 0 && h.Mood != "live" {
		h.Doubts = append(h.Doubts, "Partial, counted up to the last sample: "+human.List(m.NodesPartial))
	}
	for _, note := range job.Notes[:min(len(job.Notes), mostNotes)] {
		h.Doubts = append(h.Doubts, note.Error())
	}
	if more := beyond(len(job.Notes), mostNotes, "more file"); more != "" {
		h.Doubts = append(h.Doubts, "and "+more+" like these")
	}
	return h
}

func known(value string) string {
	if value == schema.Unknown {
		return ""
	}
	return value
}

func nodesFact(m schema.Merged) [2]string {
	all := *cmp.Or(m.NumNodesAllocated, &m.NumNodesReporting)
	if all == 1 && len(m.PerNode) == 1 {
		return [2]string{"Node", m.PerNode[0].Hostname}
	}
	return [2]string{"Nodes", fmt.Sprintf("%d of %d reporting", m.NumNodesReporting, all)}
}

func stateOf(m schema.Merged, picture *timeline.Timeline, now float64) (state, mood string) {
	logging := slices.ContainsFunc(picture.Nodes(), func(n *timeline.Node) bool { return !n.Ended && !n.Silent(now) })
	switch {
	case m.NumNodesReporting == 0:
		return "no node has reported", "unknown"
	case m.ExitStatus == nil && len(m.NodesPartial) > 0 && logging:
		return "running", "live"
	case m.ExitStatus == nil && len(m.NodesPartial) > 0:
		return "killed, or silent", "bad"
	case m.ExitStatus == nil:
		return "ended, with no status recorded", "unknown"
	case *m.ExitStatus == 0:
		return m.ExitReason, "good"
	}
	return m.ExitReason, "bad"
}
