package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

const maxGPURows = 64

type table struct {
	ID, Title string
	Open      bool
	Half      bool // it can stand beside another
	Columns   []column
	Rows      [][]cell
	// Count is the number of things listed, those that there was no room for too.
	Count int
	Notes []string
}

type cell struct {
	Text string
	Link *link
}

type column struct {
	Name    string
	Numeric bool
}

// columns makes columns from their names. A name that begins with ">" is numeric.
func columns(names ...string) (all []column) {
	for _, name := range names {
		name, numeric := strings.CutPrefix(name, ">")
		all = append(all, column{name, numeric})
	}
	return all
}

func (t *table) add(texts ...string) {
	row := make([]cell, len(texts))
	for i, text := range texts {
		row[i].Text = text
	}
	t.Rows = append(t.Rows, row)
}

// link makes a cell of the last row a link, unless to is nil.
func (t *table) link(column int, to *link) { t.Rows[len(t.Rows)-1][column].Link = to }

// trim cuts a table to length, and drops the columns that have nothing in them.
func (t *table) trim(most int) {
	t.Rows = t.Rows[:min(len(t.Rows), most)]
	if t.Count > len(t.Rows) {
		t.Notes = append(t.Notes, fmt.Sprintf("%d more did not fit.", t.Count-len(t.Rows)))
	}
	for i := len(t.Columns) - 1; i > 0; i-- {
		if !slices.ContainsFunc(t.Rows, func(row []cell) bool { return row[i].Text != "" && row[i].Text != absent }) {
			t.Columns = slices.Delete(t.Columns, i, i+1)
			for r, row := range t.Rows {
				t.Rows[r] = slices.Delete(row, i, i+1)
			}
		}
	}
}

func (c canvas) tables(m schema.Merged, outliers []timeline.Outlier) (all []table) {
	for _, t := range []table{
		peaksTable(m), totalsTable(m), c.warningsTable(m), c.phasesTable(m), c.stagesTable(m), c.stepsTable(m), appTable(m), programsTable(m), functionsTable(m),
		c.gpusTable(m), c.nodesTable(m, outliers), c.attemptsTable(m), sourcesTable(m),
	} {
		if t.trim(c.rows); len(t.Rows)+len(t.Notes) > 0 {
			all = append(all, t)
		}
	}
	return all
}

func (c canvas) warningsTable(m schema.Merged) table {
	t := table{
		ID: "warnings", Title: "Warnings", Columns: columns("Kind", "Node", "From", ">For", "What happened"),
		Open: true, Count: len(m.Warnings) + m.WarningsOmitted,
	}
	for _, w := range m.Warnings {
		length := ""
		if w.End > w.Start {
			length = human.Seconds(w.End - w.Start)
		}
		t.add(w.Kind, name(w.Hostname), c.moment(w.Start), length, w.Message)
		t.link(0, c.toWarning(w))
		t.link(1, c.toNode(w.Hostname))
	}
	return t
}

func (c canvas) phasesTable(m schema.Merged) table {
	t := table{
		ID: "phases", Title: "Phases", Open: true, Count: len(m.Phases),
		Columns: columns("Phase", "From", ">For", ">CPU", ">Peak memory", ">GPU busy", ">GPU work", ">Read", ">Written", "Top program"),
	}
	for _, p := range m.Phases {
		program := ""
		if len(p.Programs) > 0 {
			program = name(p.Programs[0].Label())
		}
		t.add(name(p.Name), c.moment(p.Start), human.Seconds(p.DurationSec), orAbsent(p.CPUEfficiencyPctAvg, human.Percent),
			orAbsent(cmp.Or(p.MemWorkingPeakBytesMaxNode, p.MemPeakBytesMaxNode), size), orAbsent(p.GPUUtilPctAvg, human.Percent),
			orAbsent(p.GPUSMActivePctAvg, human.Percent),
			orAbsent(cmp.Or(p.IOReadSyscallBytes, p.IOReadBytes), size), orAbsent(cmp.Or(p.IOWriteSyscallBytes, p.IOWriteBytes), size), program)
		t.link(0, c.toRange(p.Start, p.End, ""))
	}
	return t
}

func labels(of map[string]string) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(of)) {
		all = append(all, key+"="+of[key])
	}
	return strings.Join(all, ", ")
}

func appTable(m schema.Merged) table {
	t := table{
		ID: "application", Title: "Application, after warm-up", Open: true, Count: len(m.App), Notes: slices.Clone(m.AppNotes[:min(len(m.AppNotes), maxNotes)]),
		Columns: columns("Metric", "Labels", "Node", ">Total", ">Rate", ">Mean", ">p50", ">p95", ">p99", ">Peak"),
	}
	for _, a := range m.App {
		t.add(name(a.Name), name(labels(a.Labels)), name(a.Hostname), orBlank(cmp.Or(a.Total, a.Count), human.AnyNumber), orBlank(a.RatePerSec, perSecond),
			orBlank(a.Mean, human.AnyNumber), orBlank(a.P50, human.AnyNumber), orBlank(a.P95, human.AnyNumber), orBlank(a.P99, human.AnyNumber), orBlank(a.Peak, human.AnyNumber))
	}
	return t
}

func programsTable(m schema.Merged) table {
	t := table{ID: "programs", Title: "Programs", Open: true, Count: len(m.Programs), Columns: columns("Program", ">CPU time", ">Peak resident", ">Processes", ">Threads")}
	for _, p := range m.Programs {
		t.add(name(p.Label()), human.CoreTime(p.CPUSec), human.Bytes(p.RSSPeakBytes), fmt.Sprint(p.ProcsPeak), fmt.Sprint(p.ThreadsPeak))
	}
	if rest := m.UnattributedCPUSec; rest != nil && len(m.Programs) > 0 {
		t.add("(unattributed)", human.CoreTime(*rest), "", "", "")
	}
	return t
}

func (c canvas) gpusTable(m schema.Merged) table {
	t := table{
		ID: "gpus", Title: "GPUs", Count: len(m.GPUs),
		Columns: columns("GPU", "Model", ">Busy", ">Work", ">Tensor", ">Peak memory", ">Mean power", ">Energy", ">Hottest", "Throttled", "XID errors"),
	}
	gpus := m.GPUs
	if len(gpus) > maxGPURows {
		busy := func(g schema.GPUSummary) float64 { return opt.Value(cmp.Or(g.UtilPctAvg, g.SMActivePctAvg)) }
		gpus = slices.SortedStableFunc(slices.Values(gpus), func(a, b schema.GPUSummary) int { return cmp.Compare(busy(a), busy(b)) })[:maxGPURows]
		t.Notes = []string{"These are the least busy."}
	}
	for _, g := range gpus {
		t.add(name(g.Hostname)+" "+gpuTitle(g.GPUIdentity), name(metric.GPUModel(g.GPUIdentity)), orAbsent(g.UtilPctAvg, human.Percent), orAbsent(g.SMActivePctAvg, human.Percent),
			orAbsent(g.TensorActivePctAvg, human.Percent), orAbsent(g.MemUsedPeakBytes, size), orAbsent(g.PowerWattsAvg, watts), orAbsent(g.EnergyJoules, human.Energy),
			orAbsent(g.TempCPeak, celsius), human.Join(": ", orBlank(g.ThrottledSec, human.Seconds), name(strings.Join(g.ThrottleReasons, ", "))),
			name(strings.Trim(fmt.Sprint(g.XIDs), "[]")))
		t.link(0, c.toNode(g.Hostname))
	}
	return t
}

// nodesTable lists the outliers first.
func (c canvas) nodesTable(m schema.Merged, outliers []timeline.Outlier) table {
	t := table{ID: "nodes", Title: "Nodes", Columns: columns("Node", ">Time", ">CPU", ">Working memory", ">All memory", "End", "Stands out")}
	if len(m.PerNode) < 2 {
		return t
	}
	place := map[string]int{}
	for i, o := range outliers {
		place[o.Hostname] = i - len(outliers)
	}
	t.Count, t.Open = len(m.PerNode), len(m.PerNode) > fewNodes
	for _, n := range slices.SortedStableFunc(slices.Values(m.PerNode), func(a, b schema.MergedNode) int { return place[a.Hostname] - place[b.Hostname] }) {
		cpu, memory, end, why := absent, absent, outcome.Status(n.ExitStatus), ""
		if n.CPUScope != "" {
			cpu = human.Percent(timeline.BookingUsedPct(n))
		}
		if n.MemScope != "" {
			memory = human.Bytes(n.MemPeakBytes)
		}
		if n.Partial {
			end = "not logged"
		}
		if at := place[n.Hostname]; at < 0 {
			why = strings.Join(outliers[len(outliers)+at].Reasons, "; ")
		}
		t.add(name(n.Hostname), human.Seconds(n.DurationSec), cpu, orAbsent(n.MemWorkingPeakBytes, size), memory, end, why)
		t.link(0, c.toNode(n.Hostname))
	}
	return t
}

func (c canvas) attemptsTable(m schema.Merged) table {
	t := table{ID: "attempts", Title: "Attempts", Open: true, Columns: columns("Attempt", "From", ">For", ">CPU time", "Nodes", "End")}
	if len(m.Attempts) > 1 {
		t.Count = len(m.Attempts)
		for _, a := range m.Attempts {
			t.add(fmt.Sprint(a.Attempt), c.moment(a.Start), human.Seconds(a.DurationSec), human.CoreTime(a.CPUCoreSeconds), human.List(a.Hosts), a.ExitReason)
			t.link(0, c.toRange(a.Start, a.Start+a.DurationSec, ""))
		}
	}
	return t
}

func sourcesTable(m schema.Merged) table {
	t := table{ID: "sources", Title: "What was measured", Columns: columns("Source", "State", "Scope", ">Nodes", "Why")}
	for _, s := range m.Sources {
		t.add(name(s.Name), name(s.Status), name(s.Scope), fmt.Sprint(s.Nodes), s.Reason)
	}
	return t
}
