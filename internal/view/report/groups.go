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

// groupRow is the stages or the steps, in the lane.
type groupRow struct {
	Title, Label string
	Height       int
	Boxes        []phaseBox
}

// groupRows also adds each stage and step to the notes of the tooltips that it lies under.
func (c canvas) groupRows(m *schema.Merged, notes [][]string) (rows []groupRow) {
	var names []string // a stage and a step of one name have one colour
	for _, kind := range []struct {
		title  string
		groups []timeline.Group
	}{{"Stages", timeline.Stages(m)}, {"Steps", timeline.Steps(m)}} {
		spans := make([]schema.Phase, len(kind.groups))
		for i, g := range kind.groups {
			spans[i] = schema.Phase{Nodes: g.Nodes, Start: g.Start, End: g.End}
		}
		row, tiers := groupRow{Title: kind.title, Label: kind.title + ", listed in the tables below"}, c.tiers(spans)
		for i, g := range kind.groups {
			if !slices.Contains(names, g.Name) {
				names = append(names, g.Name)
			}
			label := g.Name
			if g.Count > 1 {
				label = fmt.Sprintf("%d × %s", g.Count, g.Name)
			}
			box := c.box(label, g.Start, g.End, slices.Index(names, g.Name), tiers[i])
			row.Boxes, row.Height = append(row.Boxes, box), max(row.Height, box.Y+tierHeight)
			about := human.Clip(label, 40) + ": " + human.Join(", ", human.Seconds(g.DurationSec), orBlank(g.Cores(), cores), orAbsent(g.MemoryBytes, size))
			for at, last := c.axis.columns(g.Start, g.End, c.hovers); at <= last; at++ {
				notes[at] = append(notes[at], about)
			}
		}
		if len(row.Boxes) > 0 {
			rows = append(rows, row)
		}
	}
	return rows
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
	}
	return t
}
