package text

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Cost adds the section of a charge, or of the reason that it is unknown; nothing if there is neither.
func (p *Page) Cost(cost *schema.Cost, unknown string) { p.cost(cost, unknown, "") }

func (p *Page) cost(cost *schema.Cost, unknown, qualifier string) {
	if cost == nil {
		if unknown != "" {
			p.Section("Cost", "unknown: "+unknown)
		}
		return
	}
	charge := billing.SU(cost.SU) + qualifier
	if cost.LowerBound {
		charge = "at least " + charge
	}
	if cost.SetBy != "" {
		charge += ", set by " + metric.SetBy(*cost)
	}
	if isPositive(cost.IdleSU) {
		charge += "; " + billing.SU(*cost.IdleSU) + " of it paid for idle resources"
	}
	rates := "rates: " + cost.Rates
	if cost.RatesDate != "" {
		rates += ", as of " + cost.RatesDate
	}
	p.section(bold, "Cost", []item{{text: charge}, {text: cost.Arithmetic}, {text: rates, how: faint}})
}

// Advice adds the section of what to change, each with its evidence, its saving and its lines for the job script.
func (p *Page) Advice(advice []schema.Advice) {
	var items []item
	for _, a := range advice {
		message := a.Message
		if isPositive(a.SavingSU) {
			message += fmt.Sprintf(" (saves %s)", billing.SU(*a.SavingSU))
		}
		items = append(items, item{text: message}, item{text: a.Evidence, how: faint, indent: 2})
		for _, directive := range a.Directives {
			items = append(items, item{text: directive, how: bold, indent: 2})
		}
	}
	p.section(bold, "Advice", items)
}
