// Package tables draws several jobs in a terminal: the list, the usage totals, an
// array and a comparison.
package tables

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/array"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

const (
	absent = "n/a"
	// With less than this share of the reserved time measured, the totals say so.
	wellMeasured = 0.98
)

// A Line is what a list shows of a row, in far less memory.
type Line struct {
	cells string // with newlines between them
	notes *notes // nil for most
}

// notes are what a row adds under the list.
type notes struct {
	arrayID, costUnknown string
	withCache            bool
}

// LineOf returns a row's line. With rates waste is in SU, and without in core-hours.
func LineOf(r *history.Row, priced bool) Line {
	cells, n := rowCells(r, priced), notes{withCache: r.MemIncludesCache}
	for i := range cells {
		cells[i] = human.Text(cells[i]) // which leaves no newline
	}
	if r.Tasks > 0 {
		n.arrayID = r.JobID
	}
	if r.CostUnknown != "" {
		n.costUnknown = fmt.Sprintf("The cost of job %s is unknown: %s.", r.JobID, r.CostUnknown)
	}
	line := Line{cells: strings.Join(cells, "\n")}
	if n != (notes{}) {
		line.notes = new(n)
	}
	return line
}

// PrintList prints lines as a table.
func PrintList(w io.Writer, screen text.Screen, lines iter.Seq[Line], priced bool) error {
	columns := []text.Column{
		{Title: "JOB"}, {Title: "TASKS", Right: true, Drop: 2}, {Title: "NAME", Clip: true, Drop: 1},
		{Title: "USER", Clip: true, Drop: 7}, {Title: "PROJECT", Clip: true, Drop: 11}, {Title: "QUEUE", Clip: true, Drop: 12},
		{Title: "OUTCOME"}, {Title: "ENDED", Drop: 8}, {Title: "NODES", Right: true, Drop: 6}, {Title: "CPUS", Right: true},
		{Title: "GPUS", Right: true, Drop: 4}, {Title: "TIME", Right: true, Drop: 5}, {Title: "CPU", Right: true}, {Title: "GPU", Right: true, Drop: 3},
		{Title: "MEMORY", Right: true}, {Title: "CORE-H", Right: true}, {Title: "IDLE", Right: true},
	}
	if priced {
		columns[len(columns)-2].Title = "SU"
	}
	columns = append(columns, text.Column{Title: "KWH", Right: true, Drop: 9}, text.Column{Title: "CO2E KG", Right: true, Drop: 10})
	var first notes
	page := text.NewPage(screen)
	err := page.PrintTable(w, columns, func(yield func([]string) bool) {
		var cells []string
		for line := range lines {
			if n := line.notes; n != nil {
				first = notes{cmp.Or(first.arrayID, n.arrayID), cmp.Or(first.costUnknown, n.costUnknown), first.withCache || n.withCache}
			}
			if cells = slices.AppendSeq(cells[:0], strings.SplitSeq(line.cells, "\n")); !yield(cells) {
				return
			}
		}
	})
	page.Blank()
	if first.withCache {
		page.Line("* Page cache included.")
	}
	page.Line(first.costUnknown)
	if first.arrayID != "" {
		page.Line("To open an array, add --array " + human.ShellWord(first.arrayID))
	}
	return cmp.Or(err, page.Print(w))
}

func rowCells(r *history.Row, priced bool) []string {
	tasks, state, gpus, gpu, ended := "", outcome.Word(r.Outcome), "", "", ""
	spread := array.Spreads{}
	if r.Tasks > 0 {
		spread, tasks = *r.Spread, strconv.Itoa(r.Tasks)
		if n := r.Outcomes[r.Outcome]; n < r.Tasks {
			state = fmt.Sprint(n, " ", state)
		}
	}
	switch {
	case r.Stalled && r.Tasks > 0:
		state += ", some " + outcome.Stalled
	case r.Stalled:
		state = outcome.Stalled
	case r.NearMemoryLimit:
		state += ", low on memory"
	}
	if r.NGPUs != nil && *r.NGPUs > 0 {
		gpus, gpu = strconv.Itoa(*r.NGPUs), absent
	}
	if r.GPUUtilPctAvg != nil {
		gpu = span(r.GPUUtilPctAvg, spread.GPUUtilPctAvg, human.Percent)
	}
	if r.Outcome != schema.OutcomeRunning && !r.End().IsZero() {
		ended = r.End().Local().Format("2006-01-02 15:04")
	}
	nodes := strconv.Itoa(r.Nodes)
	if r.NodesMissing > 0 && r.Tasks == 0 {
		nodes = fmt.Sprintf("%d/%d", r.Nodes-r.NodesMissing, r.Nodes)
	}
	memory := span(r.MemPeakBytes, spread.MemPeakBytesMaxNode, func(x float64) string { return human.Bytes(uint64(x)) })
	if r.MemIncludesCache {
		memory += "*"
	}
	cost, waste := spell(r.ReservedCoreHours, human.Number), spell(r.IdleCoreHours, human.Number)
	if priced {
		cost, waste = spell(r.SU, su), spell(r.IdleSU, su)
	}
	kWh, co2e := energyCells(r.Energy)
	return []string{
		r.ShownID(), tasks, r.JobName, r.UserID, r.Project, r.Queue, state, ended, nodes, spell(r.NCPUs, strconv.Itoa), gpus,
		span(r.DurationSec, spread.DurationSec, human.Seconds), span(r.CPUBookingUsedPct, spread.CPUBookingUsedPct, human.Percent), gpu, memory, cost, waste, kWh, co2e,
	}
}

// Usage puts the totals on a page, and says what they lack.
func Usage(page *text.Page, u *history.Usage, priced bool) {
	var columns []text.Column
	for _, key := range u.Keys() {
		columns = append(columns, text.Column{Title: strings.ToUpper(key), Clip: true})
	}
	for _, title := range []string{"JOBS", "CORE-H USED", "RESERVED", "EFFICIENCY", "GPU-H", "SU", "IDLE SU", "KWH", "CO2E KG"} {
		columns = append(columns, text.Column{Title: title, Right: true, Drop: map[string]int{"CORE-H USED": 2, "IDLE SU": 1}[title]})
	}
	cellsOf := func(t *history.Total) (cells []string) {
		for _, key := range u.Keys() {
			cells = append(cells, t.Key(key))
		}
		cells = append(cells,
			strconv.Itoa(t.Jobs), spell(t.CPUCoreHours, human.Number), spell(t.ReservedCoreHours, human.Number), spell(t.CPUEfficiencyPct, human.Percent), "")
		if all := u.All.GPUHours; all != nil && *all > 0 {
			cells[len(cells)-1] = spell(t.GPUHours, human.Number)
		}
		charge, idle := "", ""
		if priced {
			charge, idle = spell(t.SU, su), spell(t.IdleSU, su)
		}
		kWh, co2e := energyCells(t.Energy)
		return append(cells, charge, idle, kWh, co2e)
	}
	var cells [][]string
	for _, t := range u.Totals() {
		cells = append(cells, cellsOf(t))
	}
	if len(cells) > 1 {
		cells = append(cells, cellsOf(&u.All))
		cells[len(cells)-1][0] = "(all)"
	}
	page.Table(columns, cells)
	page.Blank()
	if all := u.All; all.MeasuredCoreHours != nil && *all.MeasuredCoreHours < wellMeasured**all.ReservedCoreHours {
		page.Line(fmt.Sprintf("Efficiency is of the %s reserved core-hours that were measured.", human.Number(*all.MeasuredCoreHours)))
	}
	if n := u.All.JobsWithoutEfficiency; n > 0 {
		page.Line(fmt.Sprintf("Efficiency leaves out %s whose CPU time or booking is unknown.", human.Count(n, "job")))
	}
	if n := u.All.JobsWithoutCost; priced && n > 0 {
		page.Line(fmt.Sprintf("SU leave out %s whose cost is unknown; %s.", human.Count(n, "job"), u.CostUnknown))
	}
	explainEnergy(page, &u.All)
}

func su(x float64) string { return strings.TrimSuffix(billing.SU(x), " SU") }

func spell[T any](x *T, as func(T) string) string {
	if x == nil {
		return absent
	}
	return as(*x)
}

// span spells an array's least and most, with their unit once if they share it; or a job's one value.
func span(x *float64, spread *array.Spread, as func(float64) string) string {
	if spread == nil || as(spread.Min) == as(spread.Max) {
		return spell(x, as)
	}
	least, most := as(spread.Min), as(spread.Max)
	return strings.TrimSuffix(least, strings.TrimLeft(most, "0123456789.")) + "-" + most
}
