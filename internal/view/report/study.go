package report

import (
	_ "embed" // the style sheet
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/compare"
)

//go:embed study.css
var studyStyle string

// studyPage is all that the layout of a scaling study shows.
type studyPage struct {
	Title, Conclusion string
	Cards             []card
	Plots             []sizePlot
	Slowest           *compare.Slowest
	Table             table
}

// A sizePlot draws a value against the sizes, which are on a logarithmic axis. Positions are SVG percentages.
type sizePlot struct {
	Title, Note, Colour, Axis string
	Ticks                     []plotPoint // of the sizes
	Levels                    []plotPoint // of the value
	Line, Guide               []plotSegment
	Points                    []plotPoint
	// Best is where the recommended size is; empty if there is none.
	Best string
}

type plotPoint struct{ X, Y, Text, Label string }

type plotSegment struct{ From, To plotPoint }

// WriteStudy writes a scaling study as one page.
func WriteStudy(w io.Writer, s compare.Study) error {
	page := studyPage{Title: s.Title(), Conclusion: s.Conclusion(), Slowest: s.Slowest, Table: table{ID: "runs", Title: "Runs", Open: true, Notes: s.Notes}}
	titles, rows := s.Table()
	for i, title := range titles {
		page.Table.Columns = append(page.Table.Columns, column{title, i > 1 && i < len(titles)-1})
	}
	for _, row := range rows {
		page.Table.add(row...)
	}
	page.Table.trim(len(rows))
	if best, ok := s.Best(); ok {
		page.Cards, page.Plots = studyCards(s, best), studyPlots(s, best)
	}
	main, err := execute("study.html", page)
	if err != nil {
		return err
	}
	return Frame{Title: name(page.Title), Style: studyStyle}.Write(w, main)
}

func costUnit(s compare.Study) unit {
	if s.Priced() {
		return billing.SU
	}
	return func(hours float64) string { return human.Amount(hours, "core-hour") }
}

func studyCards(s compare.Study, best compare.Size) []card {
	smallest := s.Sizes[0]
	against := "on " + human.Count(smallest.Size, s.Unit())
	asTime := compare.AsTime(max(best.DurationSec, smallest.DurationSec))
	cards := []card{
		{Title: "Recommended", Value: human.Count(best.Size, s.Unit()), Lines: []string{fmt.Sprintf("of %d sizes tried", len(s.Sizes))}},
		{Title: "Time", Value: asTime(best.DurationSec), Lines: []string{asTime(smallest.DurationSec) + " " + against}},
		{Title: "Parallel efficiency", Value: compare.Efficiency(best.EfficiencyPct), Colour: "memory", Meter: share(best.EfficiencyPct / 100),
			Lines: []string{"a speed-up of " + compare.Times(best.Speedup)}},
	}
	if best.Cost > 0 {
		cards = append(cards, card{Title: "Cost", Value: costUnit(s)(best.Cost), Lines: []string{costUnit(s)(smallest.Cost) + " " + against}})
	}
	return cards
}

// A plotted value has its guide, such as the ideal, drawn dashed. It is nil if there is none.
type plotted struct {
	title, note, colour string
	as                  unit
	value, guide        func(compare.Size) float64
	logarithmic         bool
}

func studyPlots(s compare.Study, best compare.Size) (plots []sizePlot) {
	all := []plotted{
		{"Speed-up", "dashed is ideal", "user", compare.Times, func(z compare.Size) float64 { return z.Speedup },
			func(z compare.Size) float64 { return float64(z.Size) / float64(s.Sizes[0].Size) }, true},
		{"Parallel efficiency", "dashed is " + human.Percent(compare.MinEfficiencyPct), "memory", compare.Efficiency,
			func(z compare.Size) float64 { return z.EfficiencyPct }, func(compare.Size) float64 { return compare.MinEfficiencyPct }, false},
	}
	if best.Cost > 0 {
		note := "in core-hours"
		if s.Priced() {
			note = "in SU"
		}
		all = append(all, plotted{"Cost", note, "power", human.Number, func(z compare.Size) float64 { return z.Cost }, nil, false})
	}
	for _, p := range all {
		plots = append(plots, p.plot(s, best))
	}
	return plots
}

// scale returns where a value is, from 0 at the bottom to 1, and the values that get a level line.
func (p plotted) scale(sizes []compare.Size) (at func(float64) float64, levels []float64) {
	least, most := 1.0, 0.0
	for _, size := range sizes {
		if least, most = min(least, max(p.value(size), 1e-6)), max(most, p.value(size)); p.guide != nil {
			most = max(most, p.guide(size))
		}
	}
	if !p.logarithmic {
		top := roundUp(most)
		return func(x float64) float64 { return x / top }, []float64{0, top / 2, top}
	}
	from, to := math.Floor(math.Log2(least)), math.Ceil(math.Log2(most))
	for power := from; power <= to; power += math.Ceil((to - from) / 6) {
		levels = append(levels, math.Exp2(power))
	}
	return func(x float64) float64 { return (math.Log2(max(x, least)) - from) / (to - from) }, levels
}

func (p plotted) plot(s compare.Study, best compare.Size) sizePlot {
	const left, width, bottom, height = 0.16, 0.76, 0.84, 0.74
	// Labels that are nearer than this share of the width would overlap.
	const labelRoom = 0.11
	first, last := float64(s.Sizes[0].Size), float64(s.Sizes[len(s.Sizes)-1].Size)
	x := func(size compare.Size) float64 {
		return left + width*math.Log(float64(size.Size)/first)/math.Log(last/first)
	}
	at, levels := p.scale(s.Sizes)
	y := func(value float64) string { return share(bottom - height*at(value)) }
	plot := sizePlot{Title: p.title, Note: p.note, Colour: p.colour, Axis: s.Unit() + "s", Best: share(x(best))}
	for _, level := range levels {
		plot.Levels = append(plot.Levels, plotPoint{Y: y(level), Text: p.as(level)})
	}
	labelled := math.Inf(-1)
	for i, size := range s.Sizes {
		point := plotPoint{X: share(x(size)), Y: y(p.value(size)), Label: fmt.Sprintf("%s: %s", human.Count(size.Size, s.Unit()), p.as(p.value(size)))}
		if size == best || x(size)-labelled >= labelRoom && math.Abs(x(size)-x(best)) >= labelRoom {
			point.Text, labelled = p.as(p.value(size)), x(size)
			plot.Ticks = append(plot.Ticks, plotPoint{X: point.X, Text: strconv.Itoa(size.Size)})
		}
		if plot.Points = append(plot.Points, point); i == 0 {
			continue
		}
		before := plot.Points[i-1]
		if plot.Line = append(plot.Line, plotSegment{before, point}); p.guide != nil {
			plot.Guide = append(plot.Guide, plotSegment{plotPoint{X: before.X, Y: y(p.guide(s.Sizes[i-1]))}, plotPoint{X: point.X, Y: y(p.guide(size))}})
		}
	}
	return plot
}
