package report

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const maxFilesystems = 4

// wanted is what the page has a row or a map for.
func wanted() timeline.Want {
	return timeline.Want{Kinds: true, Cells: seriesCells, Metrics: []metric.ID{
		metric.CPU, metric.CPUUser, metric.CPUSystem, metric.IOWait, metric.Steal, metric.Core, metric.MemWorking, metric.MemTotal,
		metric.Disk, metric.StorageRead, metric.StorageWrite, metric.CallRead, metric.CallWrite, metric.SharedRead, metric.SharedWrite,
		metric.NetRecv, metric.NetSent, metric.FabricRecv, metric.FabricSent,
		metric.GPUBusy, metric.GPUWork, metric.GPUMemory, metric.GPUPower, metric.App,
	}}
}

// seriesOf is a node's series, or the job's.
type seriesOf func(metric.ID) *timeline.Series

// cpu stacks system time on user time, and iowait on both. legend is the summary's value, if it has one.
func (c canvas) cpu(of seriesOf, note, legend string) strip {
	pct := func(name, colour string, m metric.ID) trace {
		return trace{name: name, colour: colour, series: of(m), unit: human.Percent}
	}
	used, user, system := pct("used", "user", metric.CPU), pct("user", "user", metric.CPUUser), pct("system", "system", metric.CPUSystem)
	wait, steal := pct("node iowait", "iowait", metric.IOWait), pct("node steal", "steal", metric.Steal)
	used.legend, steal.isLine = legend, true
	if user.series != nil {
		used.colour = "none"
	}
	s := c.strip("CPU", note, tall, used, user, system, wait, steal)
	// Without a cpuset a job can use more than it booked. A little over is only the jitter of a sample.
	top := 100.0
	if most := used.series.Whole().Peak; most > 105 {
		top = roundUp(most)
	}
	on := s.upwards(0, top)
	s.Top = human.Percent(top)

	total, waits, systems := c.cells(used.series), c.cells(wait.series), c.cells(system.series)
	fill := func(class string, cells []timeline.Cell, valueOf func(int, timeline.Cell) float64) {
		s.draw(class, area(on.heights(cells, valueOf), on.base))
	}
	fill("iowait peak", waits, func(i int, c timeline.Cell) float64 { return total[i].Mean + c.Peak })
	fill("user peak", total, peak)
	fill("iowait", waits, func(i int, c timeline.Cell) float64 { return total[i].Mean + c.Mean })
	if system.series != nil {
		fill("system", total, mean)
	}
	fill("user", total, func(i int, c timeline.Cell) float64 { return c.Mean - systems[i].Mean })
	c.plot(&s, on, steal)
	s.limit(on, 100)
	return s
}

// memory draws the working memory in front of the total. The peaks come from the summary, if it has them.
func (c canvas) memory(of seriesOf, note, scope string, workingPeak, totalPeak *uint64) strip {
	bytes := func(name, colour string, m metric.ID, known *uint64) trace {
		t := trace{name: name, colour: colour, series: of(m), unit: size, peakOnly: true}
		if known != nil {
			t.legend = "peak " + human.Bytes(*known)
		}
		return t
	}
	total, working := bytes("with cache", "cache", metric.MemTotal, totalPeak), bytes("working", "memory", metric.MemWorking, workingPeak)
	if scope == schema.ScopeProcessTree {
		total.name = "resident"
	}
	if working.series == nil {
		total.colour = "memory"
	}
	limit, most := cmp.Or(working.series.Limit(), total.series.Limit()), max(total.series.Whole().Peak, working.series.Whole().Peak)
	if limit > 0 {
		note = human.Join(", ", note, "limit "+size(limit))
	}
	s := c.plain("Memory", note, medium, ceiling(limit, most, roundUpBytes), total, working)
	s.limit(s.upwards(0, ceiling(limit, most, roundUpBytes)), limit)
	slices.Reverse(s.Legend)
	slices.Reverse(s.traces)
	return s
}

// ceiling returns the top of a scale: the limit, unless there is none or it was exceeded.
func ceiling(limit, most float64, round func(float64) float64) float64 {
	if limit > 0 && most <= limit*1.02 {
		return limit
	}
	return round(most)
}

// disk has a line for each of the fullest file systems.
func (c canvas) disk(parts []*timeline.Part) strip {
	parts = slices.Clone(parts)
	slices.SortStableFunc(parts, func(a, b *timeline.Part) int { return cmp.Compare(b.Series.Whole().Peak, a.Series.Whole().Peak) })
	var traces []trace
	for i, part := range parts[:min(len(parts), maxFilesystems)] {
		colour := [maxFilesystems]string{"disk", "user", "iowait", "steal"}[i]
		traces = append(traces, trace{name: tail(part.Name), colour: colour, series: part.Series, unit: human.Percent, isLine: true, peakOnly: true})
	}
	return c.plain("Disk", "space used", max(short, thin*len(traces)), 100, traces...)
}

// tail keeps the end of a long path.
func tail(path string) string {
	const most = 22
	if runes := []rune(path); len(runes) > most {
		path = "…" + string(runes[len(runes)-most+1:])
	}
	return human.Text(path)
}

// traffic returns the strips for I/O and for the network. A second source that moved nothing gets none.
func (c canvas) traffic(of seriesOf) (io, network []strip) {
	pair := func(title, note, colour, in, out string, up, down metric.ID, always bool) strip {
		if !always && of(up).Whole().Peak+of(down).Whole().Peak == 0 {
			return strip{}
		}
		return c.mirrored(title, note,
			trace{name: in, colour: colour, series: of(up), unit: rate}, trace{name: out, colour: colour + "-out", series: of(down), unit: rate})
	}
	io = []strip{
		pair("I/O", "at storage", "io", "read", "written", metric.StorageRead, metric.StorageWrite, true),
		pair("I/O calls", "cache too", "io", "read", "written", metric.CallRead, metric.CallWrite, false),
		pair("Lustre, NFS", "whole node", "io", "read", "written", metric.SharedRead, metric.SharedWrite, false),
	}
	network = []strip{
		pair("Network", "whole node", "net", "in", "out", metric.NetRecv, metric.NetSent, true),
		pair("Fabric", "whole node", "net", "in", "out", metric.FabricRecv, metric.FabricSent, false),
	}
	return io, network
}

// gpu draws work in front of busy, then memory and power against their limits. known is the summary's, or empty.
func (c canvas) gpu(title, note string, g timeline.GPU, known schema.GPUSummary) []strip {
	busy := trace{name: "busy", colour: "busy", series: g.Busy, unit: human.Percent}
	work := trace{name: "work", colour: "work", series: g.Work, unit: human.Percent}
	memory := trace{name: "memory", colour: "memory", series: g.Memory, unit: size, peakOnly: true}
	power := trace{name: "power", colour: "power", series: g.Power, unit: watts}
	if known.UtilPctAvg != nil && known.UtilPctPeak != nil {
		busy.legend = busy.values(timeline.Cell{Mean: *known.UtilPctAvg, Peak: *known.UtilPctPeak})
	}
	if known.SMActivePctAvg != nil {
		work.legend = work.values(timeline.Cell{Mean: *known.SMActivePctAvg, Peak: g.Work.Whole().Peak})
	}
	if known.MemUsedPeakBytes != nil {
		memory.legend = "peak " + human.Bytes(*known.MemUsedPeakBytes)
	}
	if known.PowerWattsAvg != nil && known.PowerWattsPeak != nil {
		power.legend = power.values(timeline.Cell{Mean: *known.PowerWattsAvg, Peak: *known.PowerWattsPeak})
	}
	against := func(t trace, round func(float64) float64) strip {
		top := ceiling(t.series.Limit(), t.series.Whole().Peak, round)
		s := c.plain("", "", thin, top, t)
		s.limit(s.upwards(0, top), t.series.Limit())
		if t.series.Limit() == top {
			s.Top = "of " + s.Top
		}
		return s
	}
	strips := []strip{c.plain("", "", short+2, 100, busy, work), against(memory, roundUpBytes), against(power, roundUp)}
	if i := slices.IndexFunc(strips, func(s strip) bool { return len(s.traces) > 0 }); i >= 0 {
		strips[i].Title, strips[i].Note = title, note
	}
	return strips
}

// app draws one series of an application's, on a scale of its own.
func (c canvas) app(part *timeline.Part) strip {
	t := trace{name: "value", colour: "app", series: part.Series, unit: human.AnyNumber}
	switch part.App.Type {
	case schema.MetricCounter:
		t.name, t.unit = "rate", perSecond
	case schema.MetricHistogram:
		t.name = "mean"
	}
	s := c.strip(name(part.Name), name(labels(part.App.Labels)), short+6, t)
	s.Wide = true
	var low float64
	for _, cell := range c.cells(t.series) {
		low = min(low, cell.Mean)
	}
	top := roundUp(t.series.Whole().Peak)
	if s.Top = t.unit(top); low < 0 {
		low, t.isLine = -roundUp(-low), true
		s.Bottom = t.unit(low)
	}
	c.plot(&s, s.upwards(low, top), t)
	return s
}
