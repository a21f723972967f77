package portal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/report"
)

const mostGroups = 200

type totals struct {
	Cards []card
	// Notes say what the totals leave out.
	Notes []string
}

type card struct{ Title, Value, Suffix, Line, URL string }

func (s Site) totals(route string, sel Selection, rows []*history.Row, usage *history.Usage) (t totals) {
	var active, bad int
	for _, r := range rows {
		if isActive(r) {
			active++
		} else if outcome.SeverityOf(r.Outcome) == outcome.Bad {
			bad++
		}
	}
	all := &usage.All
	cost, waste := s.costOf(&all.Amounts)
	sorted := func(order string) string {
		return s.URL(route, with(sel.Query, "sort", order, "reverse", "")) + "#jobs"
	}
	t.Cards = []card{
		{Title: "Jobs", Value: report.Grouped(strconv.Itoa(all.Jobs)), Line: report.Grouped(fmt.Sprintf("%d active, %d ended badly", active, bad))},
		{"Cost", show(cost, human.Number), s.unit(), "for what was booked", sorted("cost")},
		{"Wasted", show(waste, human.Number), s.unit(), labelled("", s.wastedShare(&all.Amounts), human.Percent, " of the cost was idle"), sorted("waste")},
		{"CPU efficiency", show(all.CPUEfficiencyPct, human.Percent), "", labelled("", all.CPUCoreHours, human.Number, " core-hours used"), sorted("efficiency")},
	}
	if opt.Value(all.GPUHours) > 0 {
		t.Cards = append(t.Cards, card{"GPUs", show(all.GPUHours, human.Number), "GPU-hours", "", sorted("gpu-hours")})
	}
	if all.EnergyKWh != nil {
		t.Cards = append(t.Cards, card{"Energy", show(all.EnergyKWh, human.KWh), "", labelled("", all.CO2eKg, human.CO2e, ""), sorted("energy")})
		t.Notes = append(t.Notes, "Energy is "+energy.Words(all.Energy)+".")
		if n := all.JobsWithoutEnergy + all.JobsWithPartialEnergy; n > 0 {
			t.Cards[len(t.Cards)-1].Suffix = "at least"
			t.Notes[0] += " It leaves out all or part of " + count(n, "job") + "."
		}
	}
	if n := all.JobsWithoutEfficiency; n > 0 {
		t.Notes = append(t.Notes, "Efficiency leaves out "+count(n, "job")+" whose CPU time or booking is unknown.")
	}
	if n := all.JobsWithoutCost; n > 0 && s.Priced {
		t.Notes = append(t.Notes, human.Join("; ", "SU leave out "+count(n, "job")+" whose cost is unknown", human.Clip(usage.CostUnknown, 300))+".")
	}
	return t
}

// A trend is cost over time, with waste on top of the rest.
type trend struct {
	Title, Top, First, Last string
	Bars                    []bar
}

// A bar's lengths are percentages. Its waste reaches from its top down.
type bar struct{ X, Width, Y, Height, Waste, About, URL, Class string }

func (s Site) trend(sel Selection, periods history.Periods) *trend {
	if periods.All == nil {
		return nil
	}
	layout := map[string]string{"hour": "2 Jan 15:04", "day": "2 Jan 2006", "week": "2 Jan 2006", "month": "Jan 2006", "year": "2006"}[periods.Unit]
	last := periods.All[len(periods.All)-1]
	bars, top := s.bars(periods)
	for i, p := range periods.All {
		cost, waste := s.costOf(&p.Amounts)
		bars[i].About = human.Join(", ", p.Since.Format(layout)+": "+count(p.Jobs, "job"), labelled("", cost, human.Number, " "+s.unit()), labelled("", waste, human.Number, " wasted"))
		bars[i].URL = s.URL("", with(sel.Query, "since", within(sel.filter.Since, p.Since, time.Time.After), "until", within(sel.filter.Until, p.Until, time.Time.Before)))
	}
	return &trend{
		Title: fmt.Sprintf("by the %s of each job's end, %s", periods.Unit, last.Since.Format("MST")), Top: show(&top, human.Number) + " " + s.unit(),
		First: periods.All[0].Since.Format(layout), Last: last.Since.Format(layout), Bars: bars,
	}
}

// within returns a period's edge as a filter takes it, or the selection's own where that is tighter.
func within(own, edge time.Time, isTighter func(time.Time, time.Time) bool) string {
	if !own.IsZero() && isTighter(own, edge) {
		edge = own.In(edge.Location())
	}
	if hour, minute, second := edge.Clock(); hour+minute+second == 0 {
		return edge.Format(time.DateOnly)
	}
	return edge.Format(time.RFC3339)
}

func (s Site) bars(periods history.Periods) (bars []bar, top float64) {
	for i := range periods.All {
		cost, _ := s.costOf(&periods.All[i].Amounts)
		top = max(top, opt.Value(cost))
	}
	for i := range periods.All {
		cost, waste := s.costOf(&periods.All[i].Amounts)
		b := barOf(i, len(periods.All), opt.Value(cost), top)
		b.Waste = percentOf(min(opt.Value(waste), opt.Value(cost)), top)
		bars = append(bars, b)
	}
	return bars, top
}

func barOf(i, of int, value, top float64) bar {
	return bar{X: percentOf(float64(i), float64(of)), Width: percentOf(0.88, float64(of)), Y: percentOf(top-value, top), Height: percentOf(value, top)}
}

// groups are the totals by user, project, queue or name.
type groups struct {
	Tabs     []link
	By, Unit string
	Lines    []groupLine
	More     *link
}

type groupLine struct {
	link
	Jobs, Efficiency, Cost, Waste string
	Bars                          []bar
}

func (s Site) groups(sel Selection, rows []*history.Row, usage *history.Usage, periods history.Periods) *groups {
	g := &groups{By: capital(sel.by), Unit: s.unit()}
	for _, by := range groupings() {
		g.Tabs = append(g.Tabs, link{by, s.URL("", with(sel.Query, "by", by, "offset", sel.Query.Get("offset"))), by == sel.by})
	}
	all := usage.Totals()
	wasted := func(t *history.Total) float64 { _, waste := s.costOf(&t.Amounts); return opt.Value(waste) }
	slices.SortStableFunc(all, func(a, b *history.Total) int { return cmp.Compare(wasted(b), wasted(a)) })
	shown := all[:min(len(all), cmp.Or(sel.groups, mostGroups), mostGroups)]
	if len(shown) < min(len(all), mostGroups) {
		g.More = &link{Text: fmt.Sprintf("Show %d more", min(len(all), mostGroups)-len(shown)), URL: s.URL("", with(sel.Query, "groups", "0"))}
	}

	overTime := map[string]history.Periods{}
	for _, t := range shown {
		overTime[t.Group()] = periods.Empty()
	}
	for _, r := range rows {
		overTime[sel.groupOf(r)].Add(r) // the other groups have no periods
	}
	for _, t := range shown {
		cost, waste := s.costOf(&t.Amounts)
		bars, _ := s.bars(overTime[t.Group()])
		g.Lines = append(g.Lines, groupLine{
			link{Text: human.Clip(t.Group(), maxNameRunes), URL: s.groupURL(sel.Query, sel.by, t.Group())},
			report.Grouped(strconv.Itoa(t.Jobs)), show(t.CPUEfficiencyPct, human.Percent), show(cost, human.Number), show(waste, human.Number),
			slices.DeleteFunc(bars, func(b bar) bool { return b.Height == percentOf(0, 1) }),
		})
	}
	return g
}
