package text

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const maxPrograms, maxPhases, maxMetrics = 3, 12, 10

// gpu describes what the chart's rows do not show.
func (j *job) gpu(gpus []schema.GPUSummary) []string {
	if len(gpus) == 0 {
		return []string{when(isPositive(j.booking.NGPUs) && !j.Live(), human.Join(": ", notMeasured, j.whyNot(schema.SourceGPU)))}
	}
	models := map[string]int{}
	var hottest, power, limit *float64
	for _, g := range gpus {
		models[metric.GPUModel(g.GPUIdentity)]++
		if opt.Value(g.TempCPeak) > opt.Value(hottest) {
			hottest = g.TempCPeak
		}
		if opt.Value(g.PowerWattsPeak) > opt.Value(power) {
			power, limit = g.PowerWattsPeak, g.PowerLimitWatts
		}
	}
	var counts []string
	for _, model := range slices.Sorted(maps.Keys(models)) {
		counts = append(counts, cmp.Or(when(model == "", human.Count(models[model], "GPU")), fmt.Sprintf("%d x %s", models[model], model)))
	}
	return []string{human.Join("; ", human.List(counts), human.Join(", ",
		known("peak %s W", power, human.Number)+known(" of %s", limit, human.Number), known("hottest %s C", hottest, human.Number)))}
}

func (j *job) whyNot(source string) string {
	for _, s := range j.Sources {
		if s.Name == source && s.Status != schema.StatusOK {
			return cmp.Or(s.Reason, s.Status)
		}
	}
	return ""
}

// programs names the few that took most CPU time, as far as they matter, and the largest.
func (j *job) programs() (lines []string) {
	all := j.Programs
	if len(all) == 0 {
		return nil
	}
	largest := slices.MaxFunc(all, func(a, b schema.Program) int { return cmp.Compare(a.RSSPeakBytes, b.RSSPeakBytes) })
	rest := j.CPUCoreSeconds
	for i, p := range all {
		if p == largest || i < maxPrograms && p.CPUSec > all[0].CPUSec/100 {
			rest -= p.CPUSec
			lines = append(lines, fmt.Sprintf("%s: %s, %s resident, %s",
				p.Label(), human.CoreTime(p.CPUSec), human.Bytes(p.RSSPeakBytes), human.Count(p.ThreadsPeak, "thread")))
		}
	}
	if j.UnattributedCPUSec == nil || !timeline.IsWorthTelling(&j.Merged, rest) {
		return lines
	}
	// Programs that are listed but not shown are not unattributed.
	name := cmp.Or(when(timeline.IsWorthTelling(&j.Merged, rest-*j.UnattributedCPUSec), "the rest"), "unattributed")
	return append(lines, name+": "+human.CoreTime(rest)+", of short-lived and other processes")
}

// longest keeps the longest phases or groups where there are many, in their order.
func longest[T any](all []T, start, seconds func(T) float64) []T {
	kept := slices.SortedStableFunc(slices.Values(all), func(a, b T) int { return cmp.Compare(seconds(b), seconds(a)) })
	return slices.SortedStableFunc(slices.Values(kept[:min(len(kept), maxPhases)]), func(a, b T) int { return cmp.Compare(start(a), start(b)) })
}

func (j *job) phaseTable(p *Page) {
	if len(j.Phases) == 0 {
		return
	}
	var rows [][]string
	for _, phase := range longest(j.Phases, func(p schema.Phase) float64 { return p.Start }, func(p schema.Phase) float64 { return p.DurationSec }) {
		program := ""
		if len(phase.Programs) > 0 {
			program = phase.Programs[0].Label()
		}
		rows = append(rows, []string{
			phase.Name, when(len(j.Attempts) > 1, fmt.Sprint(phase.Attempt)), human.Seconds(phase.DurationSec),
			known("%s", phase.CPUEfficiencyPctAvg, human.Percent), known("%s", phase.GPUUtilPctAvg, human.Percent), known("%s", phase.GPUSMActivePctAvg, human.Percent),
			known("%s", cmp.Or(phase.MemWorkingPeakBytesMaxNode, phase.MemPeakBytesMaxNode), human.Bytes),
			known("%s", cmp.Or(phase.IOReadSyscallBytes, phase.IOReadBytes), human.Bytes), known("%s", cmp.Or(phase.IOWriteSyscallBytes, phase.IOWriteBytes), human.Bytes),
			program,
		})
	}
	p.Table([]Column{
		{Title: "PHASE", Clip: true}, {Title: "ATTEMPT", Right: true, Drop: 1}, {Title: "TIME", Right: true},
		{Title: cmp.Or(strings.ToUpper(j.ofCpuset()), "CPU"), Right: true}, {Title: "GPU", Right: true, Drop: 1}, {Title: "WORK", Right: true, Drop: 3}, {Title: j.memoryTitle(), Right: true, Drop: 2},
		{Title: "READ", Right: true, Drop: 4}, {Title: "WRITTEN", Right: true, Drop: 5}, {Title: "PROGRAM", Clip: true, Drop: 6},
	}, rows)
	p.paragraph(faint, when(len(rows) < len(j.Phases), fmt.Sprintf("and %d shorter: see --json", len(j.Phases)-len(rows))))
}

func (j *job) appTable(p *Page) {
	metrics := slices.DeleteFunc(slices.Clone(j.App), func(m schema.AppMetric) bool { return j.opened != nil && m.Hostname != j.opened.name })
	// A server exports much that never moves.
	slices.SortStableFunc(metrics, func(a, b schema.AppMetric) int { return interest(b) - interest(a) })
	shown := metrics[:min(len(metrics), maxMetrics)]
	severalHosts := slices.ContainsFunc(metrics, func(m schema.AppMetric) bool { return m.Hostname != metrics[0].Hostname })
	var rows [][]string
	for _, m := range shown {
		value := func(x *float64) string { return known("%s", x, human.AnyNumber) }
		rows = append(rows, []string{
			m.Name + distinguishingLabels(m, metrics), when(severalHosts, m.Hostname), value(cmp.Or(m.Total, m.Count)), value(m.RatePerSec),
			value(m.Mean), value(m.P50), value(m.P95), value(m.P99), value(m.Peak),
		})
	}
	if len(rows) > 0 {
		p.Table([]Column{
			{Title: "METRIC", Clip: true, Keep: p.screen.Width / 2}, {Title: "NODE", Clip: true}, {Title: "TOTAL", Right: true, Drop: 2}, {Title: "PER S", Right: true}, {Title: "MEAN", Right: true},
			{Title: "P50", Right: true, Drop: 5}, {Title: "P95", Right: true, Drop: 1}, {Title: "P99", Right: true, Drop: 4}, {Title: "PEAK", Right: true, Drop: 3},
		}, rows)
	}
	p.paragraph(faint, when(len(shown) < len(metrics), fmt.Sprintf("and %d more: see --json", len(metrics)-len(shown))))
	for _, note := range j.AppNotes[:min(len(j.AppNotes), maxPrograms)] {
		p.paragraph(faint, note)
	}
}

func interest(m schema.AppMetric) int {
	switch {
	case isPositive(m.Count):
		return 3
	case isPositive(m.Total):
		return 2
	case opt.Value(m.Mean) != 0:
		return 1
	}
	return 0
}

// distinguishingLabels formats the labels that differ between the series of m's name.
func distinguishingLabels(m schema.AppMetric, all []schema.AppMetric) string {
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(m.Labels)) {
		if slices.ContainsFunc(all, func(other schema.AppMetric) bool { return other.Name == m.Name && other.Labels[name] != m.Labels[name] }) {
			labels = append(labels, name+"="+m.Labels[name])
		}
	}
	return when(len(labels) > 0, "{"+strings.Join(labels, ",")+"}")
}
