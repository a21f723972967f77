package report

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
)

// maxSingleStages are listed one by one. More are added up by name.
const maxSingleStages = 24

func (c canvas) groupIntervals(m *schema.Merged) (stages, steps []interval) {
	var colours colours // a stage and a step of one name have one colour
	of := func(groups []timeline.Group) (all []interval) {
		for _, g := range groups {
			label := g.Name
			if g.Count > 1 {
				label = fmt.Sprintf("%d × %s", g.Count, g.Name)
			}
			about := human.Join(", ", human.Seconds(g.DurationSec), orBlank(g.Cores(), cores), orAbsent(g.MemoryBytes, size))
			all = append(all, interval{label, about, colours.of(g.Name), g.Start, g.End, g.Nodes, c.toRange(g.Start, g.End, "")})
		}
		return all
	}
	return of(timeline.Stages(m)), of(timeline.Steps(m))
}

func cores(n float64) string { return human.Amount(n, "core") }

func (c canvas) stagesTable(m schema.Merged) table {
	stages := timeline.Stages(&m)
	if len(stages) > maxSingleStages {
		stages = timeline.ByName(stages)
	}
	return c.groupTable("stages", "Stages", "Program", stages)
}

func (c canvas) stepsTable(m schema.Merged) table {
	t := c.groupTable("steps", "Steps", "Step", timeline.ByName(timeline.Steps(&m)))
	if note := timeline.UnseenSteps(&m); note != "" {
		t.Notes = []string{note}
	}
	return t
}

func (c canvas) groupTable(id, title, subject string, groups []timeline.Group) table {
	t := table{
		ID: id, Title: title, Open: true, Count: len(groups),
		Columns: columns(subject, ">Count", ">Nodes", "From", ">For", ">Busy cores", ">CPU time", ">Peak memory", ">GPU busy", ">Read", ">Written"),
	}
	several := slices.ContainsFunc(groups, func(g timeline.Group) bool { return g.Count > 1 })
	spread := slices.ContainsFunc(groups, func(g timeline.Group) bool { return g.Nodes > 1 })
	for _, g := range groups {
		var count, nodes string
		if several {
			count = fmt.Sprint(g.Count)
		}
		if spread {
			nodes = fmt.Sprint(g.Nodes)
		}
		t.add(name(g.Name), count, nodes, c.moment(g.Start), human.Seconds(g.DurationSec), orAbsent(g.Cores(), human.Number), orAbsent(g.CPUCoreSeconds, human.CoreTime),
			orAbsent(g.MemoryBytes, size), orAbsent(g.GPUBusyPct(), human.Percent), orAbsent(g.ReadBytes, size), orAbsent(g.WriteBytes, size))
		t.link(0, c.toRange(g.Start, g.End, ""))
	}
	return t
}
