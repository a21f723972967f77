package billing

import (
	"cmp"
	"strings"

	"github.com/jobmon/jobmon/internal/energy"
)

// wattsKeys may stand in [energy], and in a queue's table.
const wattsKeys = "watts_per_cpu watts_per_gib watts_per_gpu"

// Energy returns the rates for energy and emissions in a queue, which need not be in the file.
func (r *Rates) Energy(queue string) energy.Rates {
	if r == nil {
		return energy.Rates{}
	}
	q, _ := r.Queue(queue) // an unknown queue has no watts of its own
	rates := r.energy
	rates.WattsPerCPU, rates.WattsPerGiB = cmp.Or(q.watts.WattsPerCPU, rates.WattsPerCPU), cmp.Or(q.watts.WattsPerGiB, rates.WattsPerGiB)
	rates.WattsPerGPU = cmp.Or(q.watts.WattsPerGPU, rates.WattsPerGPU)
	return rates
}

func energyRates(t table) energy.Rates {
	const intensity = "grid_gco2e_per_kwh"
	t.allow(intensity + " pue " + wattsKeys)
	rates := watts(t)
	if !t.has(intensity) && !t.has("pue") {
		return rates
	}
	grams, ok := t.number(intensity)
	if !ok || grams < 0 || grams > 0 && grams < 1 || grams > 2000 { // a number below 1 is in kilograms
		t.refuse(intensity, "grams of CO2e for each kWh, such as 230 for 0.23 kg")
	}
	pue, ok := t.number("pue")
	if !ok || pue < 1 || pue > 5 {
		t.refuse("pue", "the data centre's total energy over its computers', from 1, such as 1.3")
	}
	rates.GramsPerKWh, rates.PUE = &grams, &pue
	return rates
}

func watts(t table) (rates energy.Rates) {
	for i, into := range []**float64{&rates.WattsPerCPU, &rates.WattsPerGiB, &rates.WattsPerGPU} {
		key := strings.Fields(wattsKeys)[i]
		if value, ok := t.number(key); ok && value >= 0 {
			*into = &value
		} else if t.has(key) {
			t.refuse(key, "a number of watts, with no unit, such as 4.5")
		}
	}
	return rates
}
