package compare

import (
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The keys of what is worked out from a job's metrics. The metric table has the rest.
const (
	keyTime       = "duration_sec"
	keyBookingPct = "cpu_booking_used_pct"
	keyEfficiency = "cpu_efficiency_pct_avg"
	keyWorkPct    = "cpu_work_pct"
	keySU         = "su"
	keyIdleSU     = "idle_su"
)

func keyOf(id metric.ID) string { return id.Metric().Compare }

// values are one side's, by key.
type values map[string]*float64

type measure struct {
	key, label string
	spell      format
	percentage bool
}

// A format spells the values of a row in one unit, which suits the largest of them.
type format func(largest float64) func(float64) string

func always(spell func(float64) string) format {
	return func(float64) func(float64) string { return spell }
}

// AsTime gives minutes beside hours as hours too, since 30m00s looks longer than 1h30m.
func AsTime(largest float64) func(float64) string {
	return func(sec float64) string {
		if minutes := int(math.Round(sec / 60)); math.Round(largest) >= 3600 && sec >= 60 {
			return fmt.Sprintf("%dh%02dm", minutes/60, minutes%60)
		}
		return human.Seconds(sec)
	}
}

type unit struct {
	size float64
	name string
}

// inUnits takes them from the smallest, and uses each from the given share of its size.
func inUnits(from float64, units ...unit) format {
	return func(largest float64) func(float64) string {
		u := units[0]
		for _, next := range units[1:] {
			if largest >= from*next.size {
				u = next
			}
		}
		return func(x float64) string {
			if x /= u.size; x > 0 && x < 0.001 {
				return "<0.001 " + u.name
			}
			return human.Number(x) + " " + u.name
		}
	}
}

// measures are in the order that they are shown.
func measures() []measure {
	all := []measure{{keyTime, "Time", AsTime, false}}
	for _, m := range compared() {
		if all = append(all, measure{m.Compare, m.Label, formatOf(m.Unit), m.Unit == metric.Percent}); m.ID == metric.CPUTime {
			all = append(all, measure{keyBookingPct, "CPU booking used", always(human.Percent), true}, measure{keyEfficiency, "CPU efficiency", always(human.Percent), true},
				measure{keyWorkPct, "CPU booking at work", always(human.Percent), true})
		}
	}
	return append(all, measure{keySU, "Cost", always(billing.SU), false}, measure{keyIdleSU, "Cost of idleness", always(billing.SU), false})
}

// compared lists CPU time, then the gauges, and then the other counters.
func compared() []metric.Metric {
	all := metric.All()
	all = slices.Concat(all[:metric.CPUTime+1], all[metric.Counters:], all[metric.CPUTime+1:metric.Counters])
	return slices.DeleteFunc(all, func(m metric.Metric) bool { return m.Compare == "" })
}

func formatOf(of metric.Unit) format {
	switch of {
	case metric.Seconds:
		return inUnits(0.1, unit{1, "core-seconds"}, unit{3600, "core-hours"})
	case metric.Percent:
		return always(human.Percent)
	case metric.Bytes:
		return inUnits(1, unit{1, "B"}, unit{1 << 10, "KiB"}, unit{1 << 20, "MiB"}, unit{1 << 30, "GiB"}, unit{1 << 40, "TiB"}, unit{1 << 50, "PiB"})
	case metric.Joules:
		return inUnits(1, unit{3600, "Wh"}, unit{3.6e6, "kWh"})
	}
	return always(human.Number)
}

func jobValues(m *schema.Merged) values {
	if m.NumNodesReporting == 0 {
		return nil
	}
	v := values{keyTime: &m.DurationSec, keyBookingPct: m.CPUBookingUsedPct, keyWorkPct: m.CPUWorkPct}
	for _, row := range compared() {
		v[row.Compare] = row.InJob(m)
	}
	if m.CPUScope != "" {
		v[keyEfficiency] = &m.CPUEfficiencyPctAvg
	}
	if m.Cost != nil {
		v[keySU], v[keyIdleSU] = &m.Cost.SU, m.Cost.IdleSU
	}
	return v
}

// stretchValues adds stretches up: a name can come more than once.
func stretchValues(stretches ...schema.Stretch) values {
	v := values{}
	for _, m := range compared() {
		v[m.Compare] = overTime(&m, stretches)
	}
	var allowed *float64
	for _, s := range stretches {
		v[keyTime], allowed = opt.Sum(v[keyTime], &s.DurationSec), opt.Sum(allowed, s.CPUAllowedCoreSeconds)
	}
	if used := v[keyOf(metric.CPUTime)]; used != nil && opt.Value(allowed) > 0 {
		v[keyEfficiency] = new(100 * *used / *allowed)
	}
	return v
}

func overTime(m *metric.Metric, stretches []schema.Stretch) (value *float64) {
	var mean metric.Mean
	for i := range stretches {
		s := &stretches[i]
		switch x, seconds := m.InStretch(s), s.DurationSec; m.Kind {
		case metric.Counter:
			value = opt.Sum(value, x)
		case metric.Peak:
			value = opt.Max(value, x)
		default:
			if m.Scope == metric.OfGPU {
				seconds = opt.Value(s.GPUMeasuredSec)
			}
			mean.Add(metric.Value(x), seconds)
			value = metric.Optional(mean.Value())
		}
	}
	return value
}
