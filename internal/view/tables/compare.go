package tables

import (
	"fmt"
	"math"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/compare"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

// Comparison puts a comparison on a page.
func Comparison(page *text.Page, c compare.Comparison) {
	page.Heading("A: " + describeRun(c.A))
	page.Heading("B: " + describeRun(c.B))
	page.Blank()
	columns := []text.Column{{Title: "Whole run", Clip: true}, {Title: "A", Right: true}, {Title: "B", Right: true}, {Title: "B against A", Right: true}}
	page.Table(columns, changeRows(c.Changes()))
	page.Blank()
	page.Line(speedup(c))
	causes(page, c.Slowest)
	if c.Profile != nil {
		profileTable(page, "CPU time by kind", columns[1:], c.Profile.KindChanges())
		profileTable(page, "By function", columns[1:], c.Profile.FunctionChanges())
	}

	var rows [][]string
	stretch := func(name string, p compare.Part) {
		for _, row := range append(changeRows(c.MainChanges(p)), scalingRows(p)...) {
			rows, name = append(rows, append([]string{name}, row...)), ""
		}
	}
	if c.Steady != nil {
		stretch("(steady state)", *c.Steady)
	}
	for _, phase := range c.Phases {
		stretch(phase.Name, phase.Part)
	}
	if rows != nil {
		page.Blank()
		page.Table(append([]text.Column{{Title: "Phase", Clip: true}, {}}, columns[1:]...), rows)
	}

	page.Blank()
	if c.PhasesOnlyInA != nil {
		page.Line("Phases only in A: " + human.List(c.PhasesOnlyInA))
	}
	if c.PhasesOnlyInB != nil {
		page.Line("Phases only in B: " + human.List(c.PhasesOnlyInB))
	}
	for _, change := range c.Inventory {
		page.Line(fmt.Sprintf("%s: A has %s; B has %s.", change.Label, human.List(change.A), human.List(change.B)))
	}
	for _, note := range c.Notes {
		page.Line(note)
	}
}

func profileTable(page *text.Page, title string, columns []text.Column, changes []compare.Row) {
	if len(changes) > 0 {
		page.Blank()
		page.Table(append([]text.Column{{Title: title, Clip: true}}, columns...), changeRows(changes))
	}
}

func describeRun(r compare.Run) string {
	text := "job " + r.JobID
	if r.JobName != schema.Unknown {
		text += " (" + r.JobName + ")"
	}
	parts := []string{text, outcome.Word(r.Outcome), human.Count(r.Nodes, "node")}
	if r.NCPUs != nil {
		parts = append(parts, human.Count(*r.NCPUs, "CPU"))
	}
	if r.NGPUs != nil && *r.NGPUs > 0 {
		parts = append(parts, human.Count(*r.NGPUs, "GPU"))
	}
	return strings.Join(parts, ", ")
}

func speedup(c compare.Comparison) string {
	if c.Speedup == nil {
		return ""
	}
	text := fmt.Sprintf("Speed-up %sx", human.Number(*c.Speedup))
	if c.ParallelEfficiencyPct != nil {
		text += fmt.Sprintf(" on %sx the %ss: the larger run's parallel efficiency is %s",
			human.Number(*c.SizeRatio), strings.ToUpper(strings.TrimSuffix(c.ScaledBy, "s")), human.Percent(*c.ParallelEfficiencyPct))
	}
	return text + "."
}

func changeRows(changes []compare.Row) (rows [][]string) {
	for _, c := range changes {
		rows = append(rows, []string{c.Label, spell(c.A, c.Format), spell(c.B, c.Format), Difference(c)})
	}
	return rows
}

func scalingRows(p compare.Part) [][]string {
	if p.ParallelEfficiencyPct == nil {
		return nil
	}
	return [][]string{{"Speed-up", "", "", human.Number(*p.Speedup) + "x"}, {"Parallel efficiency", "", "", human.Percent(*p.ParallelEfficiencyPct)}}
}

// Difference words B against A: in points for a percentage, and else in percent.
func Difference(f compare.Row) string {
	switch {
	case f.IsPercentage && f.Difference != nil && math.Abs(math.Round(*f.Difference)) == 1:
		return signed(*f.Difference) + " point"
	case f.IsPercentage && f.Difference != nil:
		return signed(*f.Difference) + " points"
	case f.ChangePct != nil:
		return signed(*f.ChangePct) + "%"
	}
	return ""
}

func signed(x float64) string {
	if math.Round(x) == 0 {
		return "0"
	}
	return fmt.Sprintf("%+.0f", math.Round(x))
}
