// Package energy works out a job's own energy and emissions from its merged summary. The counters that
// it goes by overlap, and most cover a whole node. So it counts each part once, takes the job's share of a
// shared node, and estimates what was not measured only from rates that it is given.
package energy

import (
	"fmt"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	joulesPerKWh = 3.6e6
	// With this share of the booking measured, the rest is not worth an estimate, nor a doubt.
	wellMeasured = 0.98
)

// Rates are a site's own values. There is no default for any of them.
type Rates struct {
	// The mean power of a booked CPU, GiB of memory and GPU.
	WattsPerCPU, WattsPerGiB, WattsPerGPU *float64
	// GramsPerKWh is the grid's intensity. PUE is set if it is.
	GramsPerKWh, PUE *float64
}

// Fill sets a job's energy and emissions, in the place of those that it had.
func Fill(m *schema.Merged, rates Rates) {
	m.Energy, m.EnergyNote, m.CO2eNote = schema.Energy{}, "", ""
	if len(m.Attempts) == 0 {
		return
	}
	booked := bookedBy(m)
	found := measure(m, booked)
	e := schema.Energy{EnergyWholeNodesKWh: kWh(found.wholeJoules), EnergyNodeShareKWh: kWh(found.shareJoules)}
	var estimated, omitted []string
	var estimate *float64
	for _, part := range []struct {
		name            string
		measured, total float64
		joules          *float64 // for all of it, by the rates
	}{
		{"CPUs and memory", found.cpuSeconds, booked.nodeSeconds, booked.cpuJoules(rates)},
		{"GPUs", found.gpuSeconds, booked.gpuSeconds, booked.gpuJoules(rates)},
	} {
		if part.measured >= wellMeasured*part.total {
			continue
		}
		missing := 1 - part.measured/part.total
		if part.measured > 0 {
			part.name += " for " + human.Percent(100*missing) + " of the booking"
		}
		if part.joules == nil {
			omitted = append(omitted, part.name)
		} else {
			estimated, estimate = append(estimated, part.name), opt.Sum(estimate, new(missing**part.joules))
		}
	}
	if found.parts == nil && estimate == nil {
		return
	}
	m.EnergyNote = human.Join("; ", listed(Words(e)+": ", found.parts), listed("estimated from the rates: ", estimated), listed("leaves out ", omitted))
	e.EnergyEstimatedKWh, e.EnergyKWh = kWh(estimate), kWh(opt.Sum(opt.Sum(found.wholeJoules, found.shareJoules), estimate))
	e.EnergyMethod, e.EnergyPartial = methodOf(&e), omitted != nil
	m.Energy = e
	if rates.GramsPerKWh != nil {
		m.CO2eKg = new(tidy(*m.EnergyKWh * *rates.PUE * *rates.GramsPerKWh / 1000))
		m.CO2eNote = fmt.Sprintf("%s x PUE %g x %g g/kWh", human.KWh(*m.EnergyKWh), *rates.PUE, *rates.GramsPerKWh)
	}
}

// Add adds other to sum, whose numbers it changes in place. It keeps none of other's.
func Add(sum *schema.Energy, other schema.Energy) {
	opt.AddTo(&sum.EnergyKWh, other.EnergyKWh)
	opt.AddTo(&sum.EnergyWholeNodesKWh, other.EnergyWholeNodesKWh)
	opt.AddTo(&sum.EnergyNodeShareKWh, other.EnergyNodeShareKWh)
	opt.AddTo(&sum.EnergyEstimatedKWh, other.EnergyEstimatedKWh)
	opt.AddTo(&sum.CO2eKg, other.CO2eKg)
	sum.EnergyMethod, sum.EnergyPartial = methodOf(sum), sum.EnergyPartial || other.EnergyPartial
}

func methodOf(e *schema.Energy) (method string) {
	for _, part := range partsOf(e) {
		if part.kWh != nil && method != "" {
			return schema.EnergyMixed
		} else if part.kWh != nil {
			method = part.method
		}
	}
	return method
}

type part struct {
	kWh           *float64
	method, words string
}

func partsOf(e *schema.Energy) [3]part {
	return [3]part{
		{e.EnergyWholeNodesKWh, schema.EnergyWholeNodes, "measured on whole nodes"},
		{e.EnergyNodeShareKWh, schema.EnergyNodeShare, "measured as the job's share of its nodes"},
		{e.EnergyEstimatedKWh, schema.EnergyEstimated, "estimated"},
	}
}

// Words says how energy was obtained, such as "70% measured on whole nodes, 30% estimated".
func Words(e schema.Energy) string {
	var known []part
	var total float64
	for _, part := range partsOf(&e) {
		if part.kWh != nil {
			known, total = append(known, part), total+*part.kWh
		}
	}
	words := make([]string, len(known))
	for i, part := range known {
		if words[i] = part.words; len(known) > 1 && total > 0 {
			words[i] = human.Percent(100**part.kWh/total) + " " + part.words
		}
	}
	return strings.Join(words, ", ")
}

func listed(before string, items []string) string {
	if items == nil {
		return ""
	}
	return before + strings.Join(items, ", and ")
}

func kWh(joules *float64) *float64 {
	if joules == nil {
		return nil
	}
	return new(tidy(*joules / joulesPerKWh))
}

// tidy rounds away floating-point noise, and keeps a job of a few joules.
func tidy(x float64) float64 { return metric.Round(x, 9) }
