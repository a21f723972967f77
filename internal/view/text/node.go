package text

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// nodeDetail adds the totals of the node that was chosen.
func (j *job) nodeDetail(p *Page) {
	n := j.opened.summary
	if n == nil {
		return
	}
	end := outcome.Status(n.ExitStatus)
	if n.Partial {
		end = when(slices.Contains(j.Silent, n.Hostname), "partial")
	}
	p.Section("Time", human.Join(", ", human.Seconds(n.DurationSec)+" measured", end))
	p.Section("CPU", nodeCPU(n)...)
	j.cores(p)
	p.Section("Profile", profileKinds(n.Profile))
	p.Section("Memory", nodeMemory(n)...)
	p.Section("GPU", j.gpu(j.opened.gpus)...)
	p.Section("Node", wholeNode(n.NodeFigures)...)
	p.Section("Disk", disks(n.Filesystems)...)
	p.Section("Fabric", ports(n.FabricPorts)...)
	p.Section("Scope", scope(n.Scopes)...)
	p.Blank()
	gpuTable(p, j.opened.gpus)
	p.Blank()
	j.appTable(p)
}

func nodeCPU(n *schema.MergedNode) []string {
	if n.CPUScope == "" {
		return []string{notMeasured}
	}
	cores := func(n int) string { return human.Count(n, "core") }
	return []string{
		fmt.Sprintf("%s used; peak %s busy", human.CoreTime(n.CPUCoreSeconds), busyCPUs(n.CPUPctSumPeak)),
		human.Join(", ",
			human.Count(n.CPUs, "CPU")+" allowed"+when(opt.Value(n.PhysicalCores) != n.CPUs, known(" on %s", n.PhysicalCores, cores)),
			known("on average %s over 60%% busy", n.CPUsBusyAvg, human.Number)+known(" and %s under 10%%", n.CPUsIdleAvg, human.Number)),
		human.Join(", ", known("%s on average", n.NThreadsAvg, formatThreads), known("up to %s per CPU", n.ThreadsPerCPUPeak, human.Number)),
	}
}

// cores draws one cell for each CPU, which shows work that is pinned to a few.
func (j *job) cores(p *Page) {
	s, parts := p.screen, j.opened.series.Parts(metric.Core)
	if len(parts) == 0 || s.Width < minWidthBesideLabel {
		return
	}
	var cells []timeline.Cell
	least, most := math.Inf(1), math.Inf(-1)
	for _, part := range parts {
		whole := part.Series.Whole()
		cells = append(cells, timeline.Cell{Known: whole.Known, Mean: whole.Mean, Peak: whole.Mean})
		least, most = min(least, whole.Mean), max(most, whole.Mean)
	}
	scope := ""
	if i := slices.IndexFunc(j.Sources, func(s schema.SourceCoverage) bool { return s.Name == schema.SourceCores }); i >= 0 {
		scope = when(j.Sources[i].Scope != schema.ScopeJob, ", whoever used it")
	}
	p.Section("Cores", fmt.Sprintf("each CPU's mean%s, from %s to %s:", scope, human.Percent(least), human.Percent(most)))
	for line := range slices.Chunk(cells, min(s.Width-labelWidth, maxCells)/8*8) {
		p.add(spaces(labelWidth) + s.sparkline(line, 100))
	}
}

func nodeMemory(n *schema.MergedNode) []string {
	if n.MemScope == "" {
		return []string{notMeasured}
	}
	return []string{
		human.Join(", ", notable("%s working peak", n.MemWorkingPeakBytes, human.Bytes), human.Bytes(n.MemPeakBytes)+peakKind(n.Scopes), known("%s allowed", n.MemLimitBytes, human.Bytes)),
		when(isPositive(n.OOMKills), human.Count(opt.Value(n.OOMKills), "OOM kill")),
	}
}

func wholeNode(n schema.NodeFigures) []string {
	cpu := human.Join(", ", known("user %s", n.NodeCPUUserPctAvg, human.Percent), known("system %s", n.NodeCPUSystemPctAvg, human.Percent),
		known("iowait %s", n.NodeCPUIOWaitPctAvg, human.Percent), known("steal %s", n.NodeCPUStealPctAvg, human.Percent))
	return []string{
		when(cpu != "", "whoever used it: "+cpu),
		human.Join(", ", known("peak load %s", n.NodeLoad1Peak, human.Number),
			when(n.NodeMemUsedPeakBytes != nil, known("memory %s", n.NodeMemUsedPeakBytes, human.Bytes)+known(" of %s", n.NodeMemTotalBytes, human.Bytes)),
			known("hottest CPU %s C", n.CPUTempCPeak, human.Number)),
	}
}

func disks(all []schema.Filesystem) (lines []string) {
	for _, f := range all {
		lines = append(lines, fmt.Sprintf("%s (%s): up to %s full, %s left", f.Path, strings.Join(f.Uses, ", "), human.Percent(f.UsedPct), human.Bytes(f.AvailableBytes)))
	}
	return lines
}

func ports(all []schema.FabricPort) (lines []string) {
	for _, port := range all {
		facts := []string{port.Name + ": " + port.State, known("%s Gbit/s", port.RateGbitPerSec, human.Number)}
		for _, name := range slices.Sorted(maps.Keys(port.Errors)) {
			facts = append(facts, fmt.Sprint(name, " +", port.Errors[name]))
		}
		lines = append(lines, human.Join(", ", facts...))
	}
	return lines
}

func gpuTable(p *Page, gpus []schema.GPUSummary) {
	var rows [][]string
	for _, g := range gpus {
		share := func(pct *float64) string { return known("%s", pct, human.Percent) }
		rows = append(rows, []string{
			strconv.Itoa(g.Index), share(g.UtilPctAvg), share(g.SMActivePctAvg), share(g.TensorActivePctAvg), share(cmp.Or(g.DRAMActivePctAvg, g.MemBusyPctAvg)),
			known("%s W", g.PowerWattsAvg, human.Number), known("%s C", g.TempCPeak, human.Number), known("%s", g.EnergyJoules, human.Energy),
			human.Join(" ", notable("%s", g.ThrottledSec, human.Seconds), strings.Join(g.ThrottleReasons, ",")), metric.Known(g.UUID),
		})
	}
	if len(rows) > 0 {
		p.Table([]Column{
			{Title: "GPU"}, {Title: "BUSY", Right: true}, {Title: "WORK", Right: true}, {Title: "TENSOR", Right: true, Drop: 2}, {Title: "MEM BUSY", Right: true, Drop: 4},
			{Title: "POWER", Right: true}, {Title: "HOTTEST", Right: true, Drop: 3}, {Title: "ENERGY", Right: true, Drop: 5}, {Title: "THROTTLED", Clip: true, Drop: 1}, {Title: "UUID", Drop: 6},
		}, rows)
	}
}
