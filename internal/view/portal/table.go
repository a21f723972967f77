package portal

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/schema"
)

// tasksInPlace is how many of its tasks an array shows when it is opened.
const tasksInPlace = 25

type table struct {
	Heads                 []head
	Lines                 []line
	Range, Previous, Next string
	Compare, Token        string
	// Orders are the usual ones.
	Orders []link
}

type head struct {
	Class string
	// Order is "ascending" or "descending" if the rows are sorted by one of Sorts.
	Order string
	Sorts []link
}

// A line is a job, an array, or with only More, the way to the rest of an array's tasks.
type line struct {
	ID, Class string
	// Pick stands for the job in a comparison.
	Pick  string
	Cells []cell
	More  *link
}

// A cell has a value, and under it a lesser one.
type cell struct {
	Class, Label           string
	Text, Under, URL, Full string
	// Badge is the class of an outcome, and Expanded is "true" or "false" for an array.
	Badge, Expanded string
}

// A column's sorts are pairs of a label and an order. The first is its heading.
type column struct {
	class string
	sorts []string
	cell  func(*history.Row) cell
}

func (s Site) columns(withEnergy bool) []column {
	all := []column{
		{"job", []string{"Job", "id"}, s.jobCell},
		{"job-name", []string{"Name", "name"}, func(r *history.Row) cell {
			return cell{Text: name(r.JobName), Full: name(r.JobName), URL: s.groupURL(nil, "name", r.JobName)}
		}},
		{"who", []string{"User", "user", "project", "project", "queue", "queue"}, func(r *history.Row) cell {
			return cell{Text: name(r.UserID), Under: human.Join(" · ", name(r.Project), name(r.Queue))}
		}},
		{"outcome", []string{"Outcome", "outcome"}, outcomeCell},
		{"when", []string{"Ended", "end"}, s.endCell},
		{"n size", []string{"Size", "cpus", "nodes", "nodes", "GPUs", "gpus"}, sizeCell},
		{"n", []string{"Time", "time"}, func(r *history.Row) cell { return cell{Text: show(r.DurationSec, human.Seconds)} }},
		{"n", []string{"CPU work", "work", "busy", "efficiency"}, cpuCell},
		{"n", []string{"Memory", "memory-use", "peak", "memory"}, memoryCell},
		{"n", []string{"GPU busy", "gpu"}, gpuCell},
		{"n", []string{"Cost", "cost"}, func(r *history.Row) cell {
			cost, _ := s.costOf(&r.Amounts)
			return cell{Text: show(cost, human.Number), Under: s.unit(), Full: human.Clip(r.CostUnknown, 200)}
		}},
		{"n waste", []string{"Wasted", "waste"}, func(r *history.Row) cell {
			_, waste := s.costOf(&r.Amounts)
			return cell{Text: show(waste, human.Number), Under: labelled("", s.wastedShare(&r.Amounts), human.Percent, "")}
		}},
	}
	if withEnergy {
		all = append(all, column{"n", []string{"Energy", "energy"}, energyCell})
	}
	return append(all, column{"hint", []string{"Advice", "advice"}, adviceCell})
}

func (s Site) table(route string, sel Selection, rows []*history.Row) table {
	page, total := sel.Page(rows)
	withEnergy := slices.ContainsFunc(page, func(r *history.Row) bool { return r.EnergyKWh != nil })
	t, columns := table{Compare: s.Root + "compare", Token: s.Token}, s.columns(withEnergy)
	for _, c := range columns {
		t.Heads = append(t.Heads, s.head(route, sel, c))
	}
	for _, order := range [][2]string{{"Latest", ""}, {"Most wasteful", "waste"}} {
		t.Orders = append(t.Orders, link{order[0], s.URL(route, with(sel.Query, "sort", order[1], "reverse", "")), sel.Query.Get("sort") == order[1] && !sel.reverse})
	}
	for _, r := range page {
		l := lineOf(r, columns)
		if r.Tasks == 0 {
			t.Lines = append(t.Lines, l)
			continue
		}
		open, query := sel.Query.Get("open") == r.JobID, with(sel.Query, "open", r.JobID, "offset", sel.Query.Get("offset"))
		if open {
			query.Del("open")
		}
		l.Cells[0].URL, l.Cells[0].Expanded = s.URL(route, query), strconv.FormatBool(open)
		if t.Lines = append(t.Lines, l); open {
			t.Lines = append(t.Lines, s.tasks(r, sel, rows, columns)...)
		}
	}

	if t.Range = count(total, "row"); len(page) > 0 && len(page) < total {
		t.Range = report.Grouped(fmt.Sprintf("%d–%d of %d", sel.offset+1, sel.offset+len(page), total))
	}
	from := func(offset int) string {
		return s.URL(route, with(sel.Query, "offset", strconv.Itoa(max(offset, 0)))) + "#jobs"
	}
	if sel.offset > 0 {
		t.Previous = from(min(sel.offset, total) - cmp.Or(sel.limit, total))
	}
	if next := sel.offset + len(page); next < total {
		t.Next = from(next)
	}
	return t
}

func (s Site) head(route string, sel Selection, c column) head {
	h := head{Class: c.class}
	for pair := range slices.Chunk(c.sorts, 2) {
		label, order, reverse := pair[0], pair[1], ""
		current := sel.order.Names[0] == order
		if current {
			// An order puts first what deserves a look: the most, but the least efficient, and texts from A.
			h.Order = "ascending"
			if slices.Contains(strings.Fields("id name user project queue outcome advice work efficiency gpu"), order) == sel.reverse {
				h.Order = "descending"
			}
			if !sel.reverse {
				reverse = "true"
			}
		}
		h.Sorts = append(h.Sorts, link{label, s.URL(route, with(sel.Query, "sort", order, "reverse", reverse)), current})
	}
	return h
}

func (s Site) tasks(array *history.Row, sel Selection, rows []*history.Row, columns []column) (lines []line) {
	tasks := slices.DeleteFunc(slices.Clone(rows), func(r *history.Row) bool {
		return r.ArrayJobID != array.ArrayJobID || r.UserID != array.UserID || r.Cluster != array.Cluster || r.Start().Before(array.Start()) || r.End().After(array.End())
	})
	if !sel.Query.Has("sort") {
		sel.order, _ = history.OrderNamed("id")
	}
	for _, r := range sel.order.First(tasks, sel.reverse, tasksInPlace) {
		l := lineOf(r, columns)
		l.Class += " task"
		lines = append(lines, l)
	}
	if len(tasks) > tasksInPlace {
		all := link{Text: "All " + count(len(tasks), "task"), URL: s.URL("", with(sel.Query, "array", array.JobID, "open", ""))}
		lines = append(lines, line{Class: "task", More: &all})
	}
	return lines
}

func lineOf(r *history.Row, columns []column) line {
	l := line{ID: "array-" + url.PathEscape(r.JobID+"/"+r.UserID+"/"+r.TStart)}
	if r.Source != nil {
		l.Pick = r.Source.Dir + "/" + r.Source.ID
		l.ID = "job-" + url.PathEscape(l.Pick)
	}
	if r.Stalled || r.NearMemoryLimit {
		l.Class = "urgent"
	}
	for _, c := range columns {
		one := c.cell(r)
		one.Class, one.Label = c.class, c.sorts[0]
		l.Cells = append(l.Cells, one)
	}
	return l
}

func (s Site) jobCell(r *history.Row) cell {
	if r.Source == nil {
		return cell{Text: name(r.JobID), Under: count(r.Tasks, "task")}
	}
	c := cell{Text: name(r.ShownID()), URL: s.jobURL(r.Source)}
	if r.Source.Dir != "." {
		c.Under, c.Full = name(r.Source.Dir), name(r.Source.Dir)
	}
	return c
}

func outcomeCell(r *history.Row) cell {
	c := cell{Text: outcome.Word(r.Outcome), Badge: string(outcome.SeverityOf(r.Outcome))}
	if n := r.Outcomes[r.Outcome]; n < r.Tasks {
		c.Under = report.Grouped(fmt.Sprintf("%d of %d", n, r.Tasks))
	}
	switch {
	case r.Stalled && r.Tasks == 0:
		c.Text, c.Badge = outcome.Stalled, string(outcome.Bad)
	case r.Stalled:
		c.Under, c.Badge = "some "+outcome.Stalled, string(outcome.Bad)
	case r.NearMemoryLimit:
		c.Under, c.Badge = "memory nearly full", string(outcome.Bad)
	}
	return c
}

func (s Site) endCell(r *history.Row) cell {
	if r.End().IsZero() || r.NodesMissing == r.Nodes && r.Tasks == 0 {
		return cell{Text: absent}
	}
	date, clock, _ := strings.Cut(r.End().In(s.Zone).Format(report.TimeLayout), " ")
	if r.Outcome == schema.OutcomeRunning {
		date = "as of"
	}
	return cell{Text: date, Under: clock, Full: "Started " + r.Start().In(s.Zone).Format(report.TimeLayout)}
}

func cpusOf(r *history.Row) string {
	if r.NCPUs == nil {
		return ""
	}
	return count(*r.NCPUs, "CPU")
}

func sizeCell(r *history.Row) cell {
	nodes, reporting, gpus := count(r.Nodes, "node"), r.Nodes-r.NodesMissing, ""
	if r.Source != nil && r.Source.Live != nil {
		reporting = r.Source.Live.Reporting()
	}
	if reporting != r.Nodes && r.Tasks == 0 {
		nodes = fmt.Sprint(reporting, " of ", nodes)
	}
	if opt.Value(r.NGPUs) > 0 {
		gpus = count(*r.NGPUs, "GPU")
	}
	return cell{Text: cmp.Or(cpusOf(r), absent), Under: human.Join(", ", nodes, gpus)}
}

// cpuCell gives the time spent working where a profile tells it from waiting, and else the time spent busy.
func cpuCell(r *history.Row) cell {
	c := cell{Text: show(r.CPUWorkPct, human.Percent), Under: labelled("", r.CPUBookingUsedPct, human.Percent, " busy")}
	if r.CPUWorkPct == nil && r.CPUBookingUsedPct != nil {
		c = cell{Text: "≤" + strings.TrimPrefix(human.Percent(*r.CPUBookingUsedPct), "<"), Full: "Busy time. Waiting was not measured, so the work may be less."}
	}
	if r.Source != nil && r.Source.Live != nil {
		if used, allowed := r.Source.Live.Sum(metric.CPU), r.Source.Live.Sum(metric.CPUsAllowed); used != nil && opt.Value(allowed) > 0 {
			c.Under = human.Percent(*used / *allowed) + " now"
		}
	}
	return c
}

func memoryCell(r *history.Row) cell {
	c := cell{Text: show(r.MemLimitUsedPct, human.Percent), Under: labelled("", r.MemPeakBytes, size, "")}
	if r.MemIncludesCache {
		c.Under += " with cache"
	}
	return c
}

func gpuCell(r *history.Row) cell {
	if r.GPUUtilPctAvg == nil && r.GPUWorkPct == nil && opt.Value(r.NGPUs) == 0 {
		return cell{}
	}
	c := cell{Text: show(r.GPUUtilPctAvg, human.Percent), Under: labelled("", r.GPUWorkPct, human.Percent, " work")}
	if r.Source != nil && r.Source.Live != nil {
		c.Under = cmp.Or(labelled("", r.Source.Live.GPUBusyPct(), human.Percent, " now"), c.Under)
	}
	return c
}

func energyCell(r *history.Row) cell {
	if r.EnergyKWh == nil {
		return cell{}
	}
	c := cell{Text: show(r.EnergyKWh, human.KWh), Under: r.EnergyMethod, Full: human.Join("; ", energy.Words(r.Energy), labelled("", r.CO2eKg, human.CO2e, ""))}
	if r.EnergyPartial {
		c.Text = "≥" + c.Text
	}
	return c
}

func adviceCell(r *history.Row) cell {
	message := opt.Value(r.Advice).Message
	if r.Source != nil && r.Source.Err != nil {
		message = "It cannot be read: " + r.Source.Err.Error()
	}
	return cell{Text: human.Clip(message, 300), Full: human.Clip(message, 300)}
}
