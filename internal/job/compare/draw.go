package compare

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

const notMeasured = "n/a"

// Draw puts the comparison on a page.
func (c Comparison) Draw(page *text.Page) {
	page.Heading("A: " + c.A.spell())
	page.Heading("B: " + c.B.spell())
	page.Blank()
	columns := []text.Column{{Title: "Whole run", Clip: true}, {Title: "A", Right: true}, {Title: "B", Right: true}, {Title: "B against A", Right: true}}
	page.Table(columns, c.rows())
	page.Blank()
	page.Line(c.verdict())

	// A stretch shows its few main figures; --json has them all.
	main := []string{keyTime, keyEfficiency, keyWorking, keyGPUBusy}
	if working := c.Figures[keyWorking]; working.A == nil || working.B == nil {
		main = append(main, keyMemory)
	}
	var rows [][]string
	stretch := func(name string, p Part) {
		for _, row := range append(p.rows(main...), p.scaling()...) {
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
	for _, note := range c.Notes {
		page.Line(note)
	}
}

func (r Run) spell() string {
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

func (c Comparison) verdict() string {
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

// rows has the figures of the keys given; of all, if none is.
func (p Part) rows(keys ...string) (rows [][]string) {
	booking := p.Figures[keyBookingPct]
	for _, m := range measures() {
		f, has := p.Figures[m.key]
		if !has || keys != nil && !slices.Contains(keys, m.key) {
			continue
		}
		row := []string{m.label, m.cell(f.A), m.cell(f.B), m.change(f)}
		// Where a job may use just the CPUs that it booked, these two are one figure.
		if m.key != keyEfficiency || row[1] != m.cell(booking.A) || row[2] != m.cell(booking.B) {
			rows = append(rows, row)
		}
	}
	return rows
}

func (p Part) scaling() [][]string {
	if p.ParallelEfficiencyPct == nil {
		return nil
	}
	return [][]string{{"Speed-up", "", "", human.Number(*p.Speedup) + "x"}, {"Parallel efficiency", "", "", human.Percent(*p.ParallelEfficiencyPct)}}
}

func (m measure) cell(x *float64) string {
	if x == nil {
		return notMeasured
	}
	return m.spell(*x)
}

func (m measure) change(f Figure) string {
	switch {
	case m.percentage && f.Difference != nil && math.Abs(math.Round(*f.Difference)) == 1:
		return signed(*f.Difference) + " point"
	case m.percentage && f.Difference != nil:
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
