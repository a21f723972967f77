package report

import (
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
)

const (
	maxFunctionRows = 20
	maxFunctionName = 160
)

// kinds stacks the shares of the kinds of code, with work at the bottom and waiting above it. shares is the summary's, if it has them.
func (c canvas) kinds(of func(cpukind.Kind) *timeline.Series, shares *schema.ProfileShares) strip {
	if shares == nil {
		return strip{}
	}
	var layers, named []trace // from the top
	for i := range cpukind.Count {
		kind := cpukind.Count - 1 - i
		t := trace{name: kind.Label(), colour: "kind-" + kind.Key(), series: of(kind), unit: human.Percent, meanOnly: true}
		t.legend = human.Percent(*kind.In(&shares.Kinds))
		if layers = append(layers, t); t.series.Whole().Peak >= 5 || *kind.In(&shares.Kinds) >= 1 {
			named = append(named, t)
		}
	}
	s := c.strip("Profile", "of the CPU time", tall, named...)
	s.Top = human.Percent(100)
	on, above := s.upwards(0, 100), make([]float64, s.Width)
	for _, t := range slices.DeleteFunc(layers, func(t trace) bool { return t.series == nil }) {
		cells := c.cells(t.series)
		s.draw(t.colour, area(on.heights(cells, func(i int, _ timeline.Cell) float64 { return 100 - above[i] }), on.base))
		for i, cell := range cells {
			above[i] += cell.Mean
		}
	}
	return s
}

func sharesOf(p *schema.Profile) *schema.ProfileShares {
	if p == nil {
		return nil
	}
	return &p.ProfileShares
}

func functionsTable(m schema.Merged) table {
	t := table{ID: "functions", Title: "Functions", Open: true, Columns: columns("Function", "File", "Kind", ">CPU time", ">Share")}
	if m.Profile == nil {
		return t
	}
	for _, f := range m.Profile.Functions[:min(len(m.Profile.Functions), maxFunctionRows)] {
		function := human.Clip(f.Name, maxFunctionName)
		if f.Name == f.File && f.File != schema.FileKernel {
			function = "(unnamed)"
		}
		t.add(function, name(f.File), cpukind.LabelOf(f.Kind), human.CoreTime(f.CPUPct*m.Profile.CPUSec/100), human.Percent(f.CPUPct))
	}
	t.Count = len(t.Rows)
	t.Notes = []string{human.Join(" ", "From "+human.Count(m.Profile.Samples, "sample")+". A function's time leaves out the functions that it calls. "+
		"Unnamed code is stripped, or is too little to list.", cpukind.GPUWaitNote(m.Profile))}
	return t
}
