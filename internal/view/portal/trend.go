package portal

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/view/report"
)

const mostGroups = 200

// A trend is cost over time, with waste on top of the rest.
type trend struct {
	Title, Top, First, Last string
	Bars                    []bar
}

// A bar's lengths are percentages. Its waste reaches from its top down.
type bar struct{ X, Width, Y, Height, Waste, About, URL, Class string }

// spending is all that a bar needs of a period. It adds up several times faster than a [history.Total].
type spending struct {
	jobs        int
	cost, waste float64
}

func (p *spending) add(c charge) {
	p.jobs, p.cost, p.waste = p.jobs+1, p.cost+c.cost, p.waste+c.waste
}

// A charge is what the bars need of a job. Taking these does not have to wait for the totals.
type charge struct {
	group       string
	end         time.Time
	cost, waste float64
}

func (c charge) End() time.Time { return c.end }

func (s Site) charges(sel Selection, rows []*history.Row) (history.Periods, []charge) {
	charges := make([]charge, len(rows))
	for i, r := range rows {
		cost, waste := s.costOf(&r.Amounts)
		charges[i] = charge{r.Key(sel.by), r.End(), opt.Value(cost), opt.Value(waste)}
	}
	return history.PeriodsOf(charges, s.Zone, MostPeriods), charges
}

// overTime draws the whole selection, and the groups that wasted most.
func (s Site) overTime(sel Selection, periods history.Periods, charges []charge, usage *history.Usage) (*trend, *groups) {
	totals := usage.Totals()
	wasted := func(t *history.Total) float64 { _, waste := s.costOf(&t.Amounts); return opt.Value(waste) }
	slices.SortStableFunc(totals, func(a, b *history.Total) int { return cmp.Compare(wasted(b), wasted(a)) })
	totals = totals[:min(len(totals), mostGroups)]
	shown := totals[:min(len(totals), cmp.Or(sel.groups, mostGroups))]

	all, byGroup := make([]spending, len(periods.All)), map[string][]spending{}
	for _, t := range shown {
		byGroup[t.Group()] = make([]spending, len(all))
	}
	for _, c := range charges {
		if i := periods.Of(c.end); i >= 0 {
			if all[i].add(c); byGroup[c.group] != nil {
				byGroup[c.group][i].add(c)
			}
		}
	}
	return s.trend(sel, periods, all), s.groups(sel, shown, len(totals)-len(shown), byGroup)
}

func (s Site) trend(sel Selection, periods history.Periods, spent []spending) *trend {
	if periods.All == nil {
		return nil
	}
	layout := map[string]string{"hour": "2 Jan 15:04", "day": "2 Jan 2006", "week": "2 Jan 2006", "month": "Jan 2006", "year": "2006"}[periods.Unit]
	last := periods.All[len(periods.All)-1]
	bars, top := barsOf(spent)
	for i, p := range periods.All {
		bars[i].About = fmt.Sprintf("%s: %s, %s %s, %s wasted", p.Since.Format(layout), count(spent[i].jobs, "job"),
			show(&spent[i].cost, human.Number), s.unit(), show(&spent[i].waste, human.Number))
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

func barsOf(periods []spending) (bars []bar, top float64) {
	for _, p := range periods {
		top = max(top, p.cost)
	}
	for i, p := range periods {
		b := barOf(i, len(periods), p.cost, top)
		b.Waste = percentOf(min(p.waste, p.cost), top)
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

func (s Site) groups(sel Selection, shown []*history.Total, more int, spent map[string][]spending) *groups {
	g := &groups{By: capital(sel.by), Unit: s.unit()}
	for _, by := range history.Groupings() {
		g.Tabs = append(g.Tabs, link{by, s.URL("", with(sel.Query, "by", by, "offset", sel.Query.Get("offset"))), by == sel.by})
	}
	if more > 0 {
		g.More = &link{Text: fmt.Sprintf("Show %d more", more), URL: s.URL("", with(sel.Query, "groups", "0"))}
	}
	for _, t := range shown {
		cost, waste := s.costOf(&t.Amounts)
		bars, _ := barsOf(spent[t.Group()])
		g.Lines = append(g.Lines, groupLine{
			link{Text: human.Clip(t.Group(), maxNameRunes), URL: s.groupURL(sel.Query, sel.by, t.Group())},
			report.Grouped(strconv.Itoa(t.Jobs)), show(t.CPUEfficiencyPct, human.Percent), show(cost, human.Number), show(waste, human.Number),
			slices.DeleteFunc(bars, func(b bar) bool { return b.Height == percentOf(0, 1) }),
		})
	}
	return g
}
