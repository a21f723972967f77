package tables

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/internal/job/history"
	"github.com/jobmon/jobmon/internal/view/text"
	"github.com/jobmon/jobmon/schema"
)

// energyCells returns the cells of KWH and CO2E KG. They are empty where there is no value, so that a
// table with none has no such column.
func energyCells(e schema.Energy) (kWh, co2e string) {
	if e.EnergyKWh == nil {
		return "", ""
	}
	least := ""
	if e.EnergyPartial {
		least = ">"
	}
	how := e.EnergyMethod
	switch how {
	case schema.EnergyWholeNodes:
		how = "whole"
	case schema.EnergyNodeShare:
		how = "share"
	case schema.EnergyEstimated:
		how = "est."
	}
	if e.CO2eKg != nil {
		co2e = least + human.Number(*e.CO2eKg)
	}
	return fmt.Sprintf("%s%s %5s", least, human.Number(*e.EnergyKWh), how), co2e
}

// explainEnergy says how the energy of all the jobs was obtained, and what it lacks.
func explainEnergy(page *text.Page, all *history.Total) {
	if all.EnergyKWh == nil {
		return
	}
	line := "Energy is " + energy.Words(all.Energy) + "."
	if n := all.JobsWithoutEnergy; n > 0 {
		line += " It leaves out " + human.Count(n, "job") + " with no measurement."
	}
	if n := all.JobsWithPartialEnergy; n > 0 {
		line += " For " + human.Count(n, "job") + ", a part is missing (>)."
	}
	if all.JobsWithoutEnergy+all.JobsWithPartialEnergy > 0 {
		line += " Watts in the rates file would estimate the rest."
	}
	page.Line(line)
}
