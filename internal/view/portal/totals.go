package portal

import (
	"fmt"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/internal/view/report"
)

type totals struct {
	Cards []card
	// Notes say what the totals leave out.
	Notes []string
}

type card struct{ Title, Value, Suffix, Line, URL string }

func countsOf(rows []*history.Row) string {
	running, bad := len(active(rows)), 0
	for _, r := range rows[running:] {
		if outcome.SeverityOf(r.Outcome) == outcome.Bad {
			bad++
		}
	}
	return report.Grouped(fmt.Sprintf("%d active, %d ended badly", running, bad))
}

func (s Site) totals(route string, sel Selection, counts string, usage *history.Usage) (t totals) {
	all := &usage.All
	cost, waste := s.costOf(&all.Amounts)
	sorted := func(order string) string {
		return s.URL(route, with(sel.Query, "sort", order, "reverse", "")) + "#jobs"
	}
	t.Cards = []card{
		{Title: "Jobs", Value: report.Grouped(strconv.Itoa(all.Jobs)), Line: counts},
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
