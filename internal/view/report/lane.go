package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const (
	bandColumns   = 600
	maxPhaseLines = 40
	maxTipLines   = 4
	phaseColours  = 6
	maxTiers      = 3
	tierHeight    = 24
)

// The lane has the time axis and the phases, under every node's warnings.
type lane struct {
	Date, Label string
	Height      int
	Ticks       []tick
	Phases      []phaseBox
	Rows        []groupRow
	Overlay     overlay
	Hover       [][]tip
}

type phaseBox struct {
	X, Width, Class, Name string
	Y                     int
}

// An overlay lies across a node's charts: its warnings, and where phases begin.
type overlay struct {
	Width int
	Bands string
	Lines []string
}

func (c canvas) lane(m schema.Merged) lane {
	l := lane{Height: tierHeight, Date: c.time(c.from).Format("2 Jan 2006, -0700"), Ticks: c.ticks(), Overlay: c.overlay(m.Warnings, nil)}
	var names []string
	phases := make([][]string, c.hovers)
	tiers := c.tiers(m.Phases)
	for i, p := range m.Phases {
		if !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
		box := c.box(p.Name, p.Start, p.End, slices.Index(names, p.Name), tiers[i])
		l.Height = max(l.Height, box.Y+tierHeight)
		l.Phases = append(l.Phases, box)
		about := human.Clip(p.Name, 40) + ": " + human.Seconds(p.DurationSec)
		if p.CPUEfficiencyPctAvg != nil {
			about += ", CPU " + human.Percent(*p.CPUEfficiencyPctAvg)
		}
		for at, last := c.axis.columns(p.Start, p.End, c.hovers); at <= last; at++ {
			phases[at] = append(phases[at], about)
		}
	}
	l.Rows = c.groupRows(&m, phases)
	l.Label = fmt.Sprintf("%s and %s from %s to %s, listed in the tables below", human.Count(len(m.Phases), "phase"),
		human.Count(len(m.Warnings)+m.WarningsOmitted, "warning"), c.moment(c.from), c.moment(c.to))
	tips := make([]tip, c.hovers)
	for at, warningNotes := range c.warningNotes(m.Warnings, true) {
		tips[at] = tip{human.Join("\n", c.times[at], firstFew(phases[at]), warningNotes), 2*at >= c.hovers}
	}
	l.Hover = [][]tip{tips}
	return l
}

func (c canvas) box(label string, start, end float64, colour, tier int) phaseBox {
	box := phaseBox{X: share(c.at(start)), Y: tier * tierHeight, Width: share(c.at(end) - c.at(start)), Class: fmt.Sprint("p", colour%phaseColours)}
	if c.at(end)-c.at(start) > 0.025 {
		box.Name = name(label)
	}
	return box
}

// tiers assigns overlapping phases to different rows. Phases overlap when nodes make their own marks.
// The phases that most nodes share go on top.
func (c canvas) tiers(phases []schema.Phase) []int {
	order, tiers := make([]int, len(phases)), make([]int, len(phases))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(phases[b].Nodes, phases[a].Nodes) })
	for placed, i := range order {
		clashes := func(other int) bool {
			overlap := c.at(min(phases[i].End, phases[other].End)) - c.at(max(phases[i].Start, phases[other].Start))
			return tiers[other] == tiers[i] && overlap > 0.01
		}
		for tiers[i] < maxTiers-1 && slices.ContainsFunc(order[:placed], clashes) {
			tiers[i]++
		}
	}
	return tiers
}

func (c canvas) overlay(warnings []schema.Warning, phases []schema.Phase) overlay {
	o := overlay{Width: bandColumns}
	ys := slices.Repeat([]int{gap}, bandColumns)
	for _, w := range warnings {
		for at, last := c.axis.columns(w.Start, w.End, bandColumns); at <= last; at++ {
			ys[at] = 0
		}
	}
	o.Bands = area(ys, 1)
	if len(phases) <= maxPhaseLines {
		widest := 0 // a few nodes' own marks are only in the lane
		for _, p := range phases {
			widest = max(widest, p.Nodes)
		}
		for _, p := range phases {
			if c.at(p.Start) > 0.002 && 2*p.Nodes >= widest {
				o.Lines = append(o.Lines, share(c.at(p.Start)))
			}
		}
	}
	return o
}

// warningNotes returns, for each tooltip's interval, the warnings that overlap it.
func (c canvas) warningNotes(warnings []schema.Warning, withHost bool) []string {
	found := make([][]string, c.hovers)
	for _, w := range warnings {
		about := "⚠ " + human.Clip(cmp.Or(w.Kind, "warning"), 20)
		if withHost && w.Hostname != "" {
			about += " on " + tail(w.Hostname)
		}
		for at, last := c.axis.columns(w.Start, w.End, c.hovers); at <= last; at++ {
			if !slices.Contains(found[at], about) {
				found[at] = append(found[at], about)
			}
		}
	}
	notes := make([]string, c.hovers)
	for at := range notes {
		notes[at] = firstFew(found[at])
	}
	return notes
}

func firstFew(lines []string) string {
	if more := len(lines) - maxTipLines; more > 1 {
		return fmt.Sprintf("%s\nand %d more", strings.Join(lines[:maxTipLines], "\n"), more)
	}
	return strings.Join(lines, "\n")
}
