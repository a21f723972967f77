package text

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

func (j *job) gpuRows(indent string, n *node) (rows []row) {
	lines := n.series.EachGPU()
	for _, g := range n.gpus { // those whose log is gone
		if !slices.ContainsFunc(lines, func(line timeline.GPU) bool { return isGPU(g, line) }) {
			lines = append(lines, timeline.GPU{GPUIdentity: g.GPUIdentity})
		}
	}
	slices.SortStableFunc(lines, func(a, b timeline.GPU) int { return cmp.Compare(a.Index, b.Index) })
	instances := map[string]int{}
	for _, line := range lines {
		var own schema.GPUSummary
		if i := slices.IndexFunc(n.gpus, func(g schema.GPUSummary) bool { return isGPU(g, line) }); i >= 0 {
			own = n.gpus[i]
		}
		busy, work, held := own.UtilPctAvg, own.SMActivePctAvg, own.MemUsedPeakBytes
		if j.Live() {
			busy, work, held = j.latestOn(n, line.Busy), j.latestOn(n, line.Work), bytesOf(j.latestOn(n, line.Memory))
		}
		label := gpuLabel(line.GPUIdentity, instances[line.ParentUUID])
		instances[line.ParentUUID]++
		size := cmp.Or(line.Memory.Limit(), float64(opt.Value(own.MemTotalBytes)))
		rows = append(rows, row{
			label: indent + label, gpu: true,
			use: trace{cmp.Or(line.Busy, line.Work), 100, gpuValue(busy, work)}, memory: trace{line.Memory, size, memoryValue(held, size)},
		})
	}
	for i := range n.unseen {
		rows = append(rows, row{label: indent + "GPU " + strconv.Itoa(i), use: trace{value: percent(nil)}, memory: trace{value: notAvailable}})
	}
	return rows
}

// stragglerRows returns the rows of the GPUs that fell behind, which the mean of a node's GPUs hardly shows.
func (j *job) stragglerRows(n *node) []row {
	var behind []*timeline.Series
	for _, g := range n.series.EachGPU() {
		if slices.ContainsFunc(j.Warnings, func(w schema.Warning) bool {
			return w.Kind == schema.WarningStraggler && w.Hostname == n.name && g.IsSubjectOf(w)
		}) {
			behind = append(behind, cmp.Or(g.Busy, g.Work))
		}
	}
	return slices.DeleteFunc(j.gpuRows("  ", n), func(r row) bool { return !slices.Contains(behind, r.use.series) })
}

func isGPU(g schema.GPUSummary, line timeline.GPU) bool {
	if line.UUID == "" || line.UUID == schema.Unknown {
		return g.Index == line.Index
	}
	return g.UUID == line.UUID
}

// meanGPURow returns one row, or none if the nodes have no GPUs.
func (j *job) meanGPURow(label string, nodes []*node, series func(metric.ID) *timeline.Series) []row {
	if !slices.ContainsFunc(nodes, func(n *node) bool { return n.loggedGPUs()+n.unseen > 0 }) {
		return nil
	}
	busy, work, memory := series(metric.GPUBusy), series(metric.GPUWork), series(metric.GPUMemory)
	own := &j.Merged
	if len(nodes) == 1 {
		own = new(schema.Merged)
		own.GPUs = nodes[0].gpus
	}
	value := func(s *timeline.Series, atTheEnd *float64) *float64 {
		switch {
		case !j.Live():
			return atTheEnd
		case len(nodes) == 1:
			return j.latestOn(nodes[0], s)
		}
		return latest(s, 0)
	}
	var peak *float64
	if whole := memory.Whole(); whole.Known {
		peak = &whole.Peak
	}
	worked := metric.GPUWorkPct(own)
	return []row{{
		label: label, gpu: true,
		use:    trace{cmp.Or(busy, work), 100, gpuValue(value(busy, metric.GPUBusyPct(own)), value(work, worked))},
		memory: trace{memory, memory.Limit(), memoryValue(bytesOf(value(memory, peak)), memory.Limit())},
	}}
}

// gpuLabel names a card, or a MIG instance that has so many of its card's before it.
func gpuLabel(gpu schema.GPUIdentity, before int) string {
	if strings.HasPrefix(gpu.UUID, "MIG-") {
		return fmt.Sprintf("MIG %d.%d", gpu.Index, before)
	}
	return "GPU " + strconv.Itoa(gpu.Index)
}

func siblingsIn(gpus []schema.GPUSummary, parent string) (count int) {
	for i := range gpus {
		if gpus[i].ParentUUID == parent {
			count++
		}
	}
	return count
}
