package portal

import (
	"fmt"
	"io"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/job/index"
	"github.com/jobmon/jobmon/internal/job/sizing"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/report"
)

const (
	maxRequests  = 5
	maxRunsDrawn = 100
)

// A request is what "jobsum advise" gives for one kind of job.
type request struct {
	Request, Saving   string
	Lines, Directives []string
}

// A runsChart has a bar for each run.
type runsChart struct {
	trend
	Note, Advised, AdvisedY string
}

// Directives spells a kind's request for a job script, and says how the lines fit into it. model is the run whose layout they keep.
type Directives func(kind *sizing.Kind, model *history.Source) (lines []string, how string)

// Runs returns the selection's jobs, with the others that advise takes to be of their kinds: sim_2 goes with sim_1.
// Those must pass every filter but the name.
func (s Selection) Runs(all []*history.Row) ([]*history.Row, []*sizing.Kind) {
	kinds := map[sizing.Name]bool{}
	for _, r := range s.Rows(all) {
		if r.Source.Run != nil {
			kinds[r.Source.Run.Name] = true
		}
	}
	s.filter.Name = nil
	rows := slices.DeleteFunc(s.Rows(all), func(r *history.Row) bool { return r.Source.Run == nil || !kinds[r.Source.Run.Name] })
	runs := make([]*sizing.Run, len(rows))
	for i, r := range rows {
		runs[i] = r.Source.Run
	}
	return rows, sizing.Advise(runs)
}

// WriteRuns writes a name's page.
func (s Site) WriteRuns(w io.Writer, sel Selection, all index.List, directives Directives) error {
	rows, kinds := sel.Runs(all.Rows)
	page, _ := s.listPage("runs", sel, all, rows)
	page.Title, page.Subject = "Runs of", human.Clip(sel.Query.Get("name"), maxNameRunes)
	for _, kind := range kinds[:min(len(kinds), maxRequests)] {
		model := slices.IndexFunc(rows, func(r *history.Row) bool { return r.Source.Run == kind.Model() })
		page.Requests = append(page.Requests, requestOf(kind, rows[model].Source, directives))
	}
	if more := len(kinds) - maxRequests; more > 0 {
		page.Requests = append(page.Requests, request{Lines: []string{"Filter by user for " + count(more, "more request") + "."}})
	}
	if len(rows) > 0 {
		var advised sizing.Kind
		if len(kinds) == 1 {
			advised = *kinds[0]
		}
		page.Runs = s.runsCharts(rows, advised)
	}
	page.Links = []link{{Text: "Requests as JSON", URL: s.URL("api/advise", sel.Query)}}
	return s.write(w, report.Frame{Title: "Runs of " + page.Subject, Home: s.URL("", nil), Scripts: []string{liveScript}}, "list.html", page)
}

func requestOf(kind *sizing.Kind, model *history.Source, directives Directives) request {
	r := request{Request: kind.String()}
	if saved := opt.Value(kind.Backtest.SUSaved); saved > 0 {
		r.Saving = "would have saved " + report.Grouped(billing.SU(saved))
	}
	lines, how := directives(kind, model)
	about := fmt.Sprintf("From %s of %s by %s; the latest on %s booked %s. With this request, %d of them would have run out of memory or time.",
		count(kind.Runs, "run"), name(kind.Text), human.Clip(kind.User, maxNameRunes), count(kind.Nodes, "node"), kind.Booked, kind.Backtest.WouldFail)
	for _, line := range slices.Concat([]string{about}, kind.Notes, []string{how}) {
		r.Lines = append(r.Lines, human.Clip(line, 600))
	}
	for _, line := range lines {
		r.Directives = append(r.Directives, human.Clip(line, 200))
	}
	return r
}

func (s Site) runsCharts(rows []*history.Row, advised sizing.Kind) []runsChart {
	note := "each run, in order; red ended badly"
	if len(rows) > maxRunsDrawn {
		note = fmt.Sprintf("the last %d runs; red ended badly", maxRunsDrawn)
	}
	rows = history.Orders()[0].First(rows, false, maxRunsDrawn)
	slices.Reverse(rows)
	date := func(r *history.Row) string { return r.End().In(s.Zone).Format("2 Jan 2006 15:04 MST") }
	chart := func(title string, least, limit float64, as func(float64) string, of func(*history.Row) *float64) runsChart {
		c, top := runsChart{Title: title, First: date(rows[0]), Last: date(rows[len(rows)-1]), Note: note}, max(least, limit)
		for _, r := range rows {
			top = max(top, opt.Value(of(r)))
		}
		for i, r := range rows {
			b := barOf(i, len(rows), opt.Value(of(r)), top)
			b.URL, b.About = s.jobURL(r.Source), fmt.Sprintf("Job %s, %s, %s: %s", name(r.ShownID()), date(r), outcome.Word(r.Outcome), show(of(r), as))
			if outcome.SeverityOf(r.Outcome) == outcome.Bad {
				b.Class = "failed"
			}
			c.Bars = append(c.Bars, b)
		}
		if c.Top, note = show(&top, as), ""; limit > 0 {
			c.Advised, c.AdvisedY = "the request, "+as(limit), percentOf(top-limit, top)
		}
		return c
	}
	return []runsChart{
		chart("Time", 0, float64(advised.WalltimeSec), human.Seconds, func(r *history.Row) *float64 { return r.DurationSec }),
		chart("Peak memory on a node", 0, float64(advised.MemBytes)/float64(max(advised.Nodes, 1)), size, func(r *history.Row) *float64 { return r.MemPeakBytes }),
		chart("CPU efficiency", 100, 0, human.Percent, func(r *history.Row) *float64 { return r.CPUBookingUsedPct }),
		chart("Wasted "+s.unit(), 0, 0, human.Number, func(r *history.Row) *float64 { _, waste := s.costOf(&r.Amounts); return waste }),
	}
}
