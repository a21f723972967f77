package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

const (
	bandColumns     = 1200
	maxPhaseLines   = 40
	maxWarningBoxes = 60
	maxChips        = 12
	phaseColours    = 6
	maxTiers        = 3
	tierHeight      = 22
)

// The lane has the time axis, and under it the phases, stages, steps and warnings.
type lane struct {
	Date  string
	Ticks []tick
	Rows  []laneRow
	// Names are the first box of each name, for a page too narrow to show names in the boxes.
	Names []box
}

type laneRow struct {
	Title, Label string
	Height       int
	Boxes        []box
}

// An interval is a phase, a stage, a step or a warning.
type interval struct {
	name, about, class string
	start, end         float64
	nodes              int
	link               *link
}

// A box is an interval as it is drawn.
type box struct {
	X, Width, Class, Name, About, Span string
	Y                                  int
	Link                               *link
}

// An overlay lies across a node's charts: its warnings, and where phases begin.
type overlay struct {
	Width        int
	Bands, Lines string
}

// colours gives one name one colour.
type colours []string

func (c *colours) of(name string) string {
	if !slices.Contains(*c, name) {
		*c = append(*c, name)
	}
	return fmt.Sprint("p", slices.Index(*c, name)%phaseColours)
}

func (c canvas) lane(m schema.Merged) lane {
	l := lane{Date: c.time(c.from).Format("2 Jan 2006, MST"), Ticks: c.ticks()}
	var phases []interval
	var colours colours
	for _, p := range m.Phases {
		about := human.Seconds(p.DurationSec)
		if p.CPUEfficiencyPctAvg != nil {
			about += ", CPU " + human.Percent(*p.CPUEfficiencyPctAvg)
		}
		phases = append(phases, interval{p.Name, about, colours.of(p.Name), p.Start, p.End, p.Nodes, c.toRange(p.Start, p.End, "")})
	}
	stages, steps := c.groupIntervals(&m)
	for _, row := range []laneRow{c.laneRow("Phases", phases), c.laneRow("Stages", stages), c.laneRow("Steps", steps), c.laneRow("Warnings", c.warningIntervals(m.Warnings))} {
		if row.Boxes == nil {
			continue
		}
		l.Rows = append(l.Rows, row)
		for _, b := range row.Boxes {
			if len(l.Names) < maxChips && !slices.ContainsFunc(l.Names, func(named box) bool { return named.Name == b.Name }) {
				l.Names = append(l.Names, b)
			}
		}
	}
	return l
}

// warningIntervals joins the warnings of a kind that overlap, whatever their nodes.
func (c canvas) warningIntervals(warnings []schema.Warning) (all []interval) {
	type run struct {
		schema.Warning
		hosts []string
	}
	var runs []run
	for _, w := range slices.SortedStableFunc(slices.Values(warnings), func(a, b schema.Warning) int { return cmp.Compare(a.Start, b.Start) }) {
		at := slices.IndexFunc(runs, func(r run) bool { return r.Kind == w.Kind && w.Start <= r.End })
		if at < 0 {
			runs = append(runs, run{w, []string{w.Hostname}})
			continue
		}
		r := &runs[at]
		if r.End = max(r.End, w.End); !slices.Contains(r.hosts, w.Hostname) {
			r.hosts = append(r.hosts, w.Hostname)
		}
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.End < c.from || r.Start > c.to })
	for _, r := range runs[:min(len(runs), maxWarningBoxes)] {
		where := tail(r.Hostname)
		if len(r.hosts) > 1 {
			where, r.Hostname = human.Count(len(r.hosts), "node"), ""
		}
		label := "⚠ " + human.Join(" on ", human.Clip(cmp.Or(r.Kind, "warning"), 20), where)
		all = append(all, interval{label, human.Seconds(r.End - r.Start), "flag", r.Start, r.End, len(r.hosts), c.toWarning(r.Warning)})
	}
	return all
}

func (c canvas) laneRow(title string, all []interval) laneRow {
	row := laneRow{Title: title, Label: title + ", listed in the tables below"}
	all = slices.DeleteFunc(all, func(in interval) bool { return c.zoomed && (in.end <= c.from || in.start >= c.to) })
	all = all[:min(len(all), 4*c.rows)] // only the coarsest pages lose any
	// A few warnings have their whole names, beyond their boxes, and so take more room.
	room := slices.Clone(all)
	for i, in := range all {
		switch quarter := (c.to - c.from) / 4; {
		case in.class != "flag" || len(all) > maxTiers:
		case in.start+quarter < c.to:
			all[i].class, room[i].end = "flag named", max(in.end, in.start+quarter)
		default:
			all[i].class, room[i].start = "flag named before", in.start-quarter
		}
	}
	for i, tier := range c.tiers(room) {
		in := all[i]
		// The script places boxes by the same rule.
		width := max(c.at(in.end)-c.at(in.start), 0.003)
		b := box{
			X: share(min(c.at(in.start), 1-width)), Width: share(width), Y: tier * tierHeight, Span: decimal(in.start) + " " + decimal(in.end),
			Name: human.Clip(in.name, 60), About: in.about, Class: in.class, Link: in.link,
		}
		if width < 0.025 { // there may be hundreds, and their names are hidden until they are zoomed to
			b.Name, b.Class = human.Clip(in.name, 32), b.Class+" small"
		}
		row.Boxes, row.Height = append(row.Boxes, b), max(row.Height, b.Y+tierHeight)
	}
	return row
}

// tiers assigns overlapping intervals to different rows. Phases overlap when nodes make their own marks.
// Those that most nodes share go on top.
func (c canvas) tiers(all []interval) []int {
	order, tiers := make([]int, len(all)), make([]int, len(all))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all[b].nodes, all[a].nodes) })
	for placed, i := range order {
		clashes := func(other int) bool {
			overlap := c.at(min(all[i].end, all[other].end)) - c.at(max(all[i].start, all[other].start))
			return tiers[other] == tiers[i] && overlap > 0.01
		}
		for tiers[i] < maxTiers-1 && slices.ContainsFunc(order[:placed], clashes) {
			tiers[i]++
		}
	}
	return tiers
}

func (c canvas) overlay(warnings []schema.Warning, phases []schema.Phase) overlay {
	ys := slices.Repeat([]int{gap}, bandColumns)
	for _, w := range warnings {
		for at, last := c.touched(w.Start, w.End, bandColumns); at <= last && w.End >= c.from && w.Start <= c.to; at++ {
			ys[at] = 0
		}
	}
	var lines path
	phases = slices.DeleteFunc(slices.Clone(phases), func(p schema.Phase) bool { return c.at(p.Start) <= 0.002 || p.Start >= c.to })
	if len(phases) <= maxPhaseLines {
		for _, p := range phases {
			if 2*p.Nodes >= c.widestPhase { // a few nodes' own marks are only in the lane
				lines = lines.add('M', int(math.Round(c.at(p.Start)*bandColumns)), 0).add('v', 1)
			}
		}
	}
	return overlay{bandColumns, area(ys, 1), string(lines)}
}
