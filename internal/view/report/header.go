package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

const maxNotes = 5

type header struct {
	ID, Name string
	// StateClass is "good", "bad", "live" or "unknown".
	State, StateClass string
	Facts             []fact
	// Caveats say what the totals leave out.
	Caveats []string
}

// A fact may link to the other jobs that share it.
type fact struct{ ID, Name, Value, Href string }

// TimeLayout is how every page gives the time of a job's start or end.
const TimeLayout = "2006-01-02 15:04:05 MST"

func headerOf(job load.Job, standing timeline.Standing, zone *time.Location, site *Site) header {
	m := job.Merged
	h := header{ID: name(m.JobID), Name: name(metric.Known(m.JobName))}
	h.State, h.StateClass = outcome.Describe(&m), string(outcome.SeverityOf(m.Outcome))
	facts := [][2]string{{"User", m.UserID}, {"Project", m.Project}, {"Queue", m.Queue}, {"Cluster", m.Cluster}, nodesFact(m, standing)}
	if m.ArrayIndex != nil {
		facts = append(facts, [2]string{"Array", fmt.Sprintf("%s, task %d", m.ArrayJobID, *m.ArrayIndex)})
	}
	if m.Attempt > 1 {
		facts = append(facts, [2]string{"Attempt", fmt.Sprint(m.Attempt)})
	}
	if start, err := time.Parse(schema.TimeLayout, m.TStart); err == nil && m.NumNodesReporting > 0 {
		facts = append(facts, [2]string{"Started", start.In(zone).Format(TimeLayout)})
	}
	if end, err := time.Parse(schema.TimeLayout, m.TEnd); err == nil && m.NumNodesReporting > 0 {
		label := "Ended"
		if standing.State == timeline.Running {
			label = "As of"
		}
		facts = append(facts, [2]string{label, end.In(zone).Format(TimeLayout)})
	}
	if m.CPUScope != "" && m.CPUScope != schema.ScopeJob {
		facts = append(facts, [2]string{"Scope", strings.ReplaceAll(m.CPUScope, "-", " ")})
	}
	var hrefs map[string]string
	if site != nil && site.Links != nil {
		hrefs = site.Links(&m)
		facts = append(facts, [2]string{"Other runs", m.JobName})
	}
	for _, f := range facts {
		if metric.Known(f[1]) != "" {
			h.Facts = append(h.Facts, fact{strings.ReplaceAll(strings.ToLower(f[0]), " ", "-"), f[0], name(f[1]), hrefs[f[0]]})
		}
	}

	missing, stopped := "Missing, and in no total: ", "Partial, counted up to the last sample: "
	if h.StateClass == "live" {
		missing, stopped = "Yet to report, and in no total: ", "Silent, counted up to the last sample: "
	}
	if attached := metric.DescribeAttach(&m); attached != "" {
		h.Caveats = append(h.Caveats, attached)
	}
	if len(m.NodesMissing) > 0 {
		h.Caveats = append(h.Caveats, missing+human.List(m.NodesMissing))
	}
	if len(standing.Silent) > 0 {
		h.Caveats = append(h.Caveats, stopped+human.List(standing.Silent))
	}
	for _, note := range job.Notes[:min(len(job.Notes), maxNotes)] {
		h.Caveats = append(h.Caveats, note.Error())
	}
	if more := beyond(len(job.Notes), maxNotes, "more file"); more != "" {
		h.Caveats = append(h.Caveats, "and "+more+" like these")
	}
	return h
}

func nodesFact(m schema.Merged, s timeline.Standing) [2]string {
	all := opt.Or(m.NumNodesAllocated, m.NumNodesReporting)
	if all == 1 && len(m.PerNode) == 1 {
		return [2]string{"Node", m.PerNode[0].Hostname}
	}
	return [2]string{"Nodes", fmt.Sprintf("%d of %d reporting", s.Reporting(m), all)}
}
