package text

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// Past either of these, nodes are folded.
	maxNodes, maxRows = 8, 40
	maxOutliers       = 4

	notAvailable = "n/a"
)

// A row is utilisation and memory, side by side.
type row struct {
	host, label string // the host is named only in a job of several
	use, memory trace
	gpu         bool
}

// A trace is a sparkline and the value beside it.
type trace struct {
	series *timeline.Series
	full   float64 // the value at the top of the scale; 0 if nothing was booked
	value  string
}

func (j *job) tooMany() bool {
	rows := len(j.nodes)
	for _, n := range j.nodes {
		rows += n.loggedGPUs() + n.unseen
	}
	return len(j.nodes) > maxNodes || len(j.nodes) > 1 && rows > maxRows
}

func (j *job) rows() []row {
	if j.opened != nil {
		return append([]row{j.cpuRow("", j.opened)}, j.gpuRows("", j.opened)...)
	}
	rows := []row{j.totalRow()}
	if j.folded {
		rows = append(rows, j.meanGPURow("GPU mean", j.nodes, j.picture.Total)...)
		for _, o := range j.standOut[:min(len(j.standOut), maxOutliers)] {
			n := j.nodes[slices.IndexFunc(j.nodes, func(n *node) bool { return n.name == o.Hostname })]
			rows = append(append(rows, j.cpuRow(n.name, n)), j.meanGPURow("  GPU mean", []*node{n}, n.series.Series)...)
			rows = append(rows, j.stragglerRows(n)...)
		}
		return rows
	}
	for _, n := range j.nodes {
		if len(j.nodes) == 1 {
			return append(rows, j.gpuRows("", n)...)
		}
		rows = append(append(rows, j.cpuRow(n.name, n)), j.gpuRows("  ", n)...)
	}
	return rows
}

// memoryMetric is working memory, but for logger-rs's logs and a job that ended before its first tick.
func (j *job) memoryMetric() metric.ID {
	if isPositive(j.MemWorkingPeakBytesMaxNode) || j.MemScope == "" {
		return metric.MemWorking
	}
	return metric.MemTotal
}

func (j *job) totalRow() row {
	cpu, memory := j.picture.Total(metric.CPU), j.picture.Total(j.memoryMetric())
	var cpus, limit float64
	for _, n := range j.nodes {
		if n.summary != nil || j.NumNodesReporting == 0 {
			cpus, limit = cpus+j.bookedCPUs(n), limit+j.bookedMemory(n)
		}
	}
	for _, a := range j.Attempts[:max(len(j.Attempts)-1, 0)] { // the peak may be a larger attempt's
		limit = max(limit, float64(opt.Value(a.SUInputs.MemBytes)))
	}
	used, held := j.CPUBookingUsedPct, j.MemWorkingPeakBytes
	if j.memoryMetric() == metric.MemTotal {
		held = j.MemPeakBytes
	}
	if held == nil && len(j.PerNode) == 1 {
		held = j.memoryPeak(&j.PerNode[0])
	}
	if j.Live() {
		used, cpus, held = latest(cpu, 0), cmp.Or(cpu.LatestOf(), cpus), nil
		if mean := latest(memory, 0); mean != nil {
			held, limit = new(uint64(*mean*memory.LatestOf())), memory.Limit()*memory.LatestOf()
		}
	}
	return row{label: "CPU", use: trace{cpu, 100, cpuValue(used, cpus)}, memory: trace{memory, memory.Limit(), memoryValue(held, limit)}}
}

func (j *job) cpuRow(host string, n *node) row {
	cpu, memory := n.series.Series(metric.CPU), n.series.Series(j.memoryMetric())
	var used *float64
	var held *uint64
	if j.Live() {
		used, held = j.latestOn(n, cpu), bytesOf(j.latestOn(n, memory))
	} else if n.summary != nil {
		if held = j.memoryPeak(n.summary); n.summary.CPUScope != "" {
			used = new(timeline.BookingUsedPct(*n.summary))
		}
	}
	r := row{
		host: host, label: "CPU",
		use: trace{cpu, 100, cpuValue(used, j.bookedCPUs(n))}, memory: trace{memory, memory.Limit(), memoryValue(held, j.bookedMemory(n))},
	}
	if absence := j.absence(n); absence != "" {
		r.use.value, r.memory.value = " "+absence, ""
	}
	return r
}

// absence returns the word to show instead of the values of a node that has none.
func (j *job) absence(n *node) string {
	switch {
	case n.summary == nil && n.series != nil:
		return "not in this attempt"
	case n.summary == nil && !j.Live():
		return "missing"
	case n.summary == nil || !j.Live():
		return ""
	case !n.summary.Partial:
		return "ended"
	}
	return when(slices.Contains(j.Silent, n.name), "silent")
}

func (j *job) memoryPeak(n *schema.MergedNode) *uint64 {
	if j.memoryMetric() == metric.MemWorking || n.MemScope == "" {
		return n.MemWorkingPeakBytes
	}
	return &n.MemPeakBytes
}

func (j *job) bookedCPUs(n *node) float64 {
	if n.series != nil && n.series.BookedCPUs > 0 {
		return n.series.BookedCPUs
	}
	line := opt.Value(n.summary)
	return cmp.Or(float64(opt.Value(cmp.Or(line.BookedCPUs, n.entry.BookedCPUs))), j.share(float64(opt.Value(j.booking.NCPUs))), float64(line.CPUs))
}

func (j *job) bookedMemory(n *node) float64 {
	return cmp.Or(n.series.Series(j.memoryMetric()).Limit(), float64(opt.Value(opt.Value(n.summary).MemLimitBytes)), j.share(float64(opt.Value(j.booking.MemBytes))))
}

func (j *job) share(whole float64) float64 {
	return whole / float64(max(len(j.nodes), opt.Value(j.NumNodesAllocated), 1))
}

// latest returns a series' last value, unless that is from before notBefore.
func latest(s *timeline.Series, notBefore float64) *float64 {
	if value, at := s.Latest(); at > 0 && at >= notBefore {
		return &value
	}
	return nil
}

// latestOn leaves out what a node has stopped logging, such as a GPU that is lost.
func (j *job) latestOn(n *node, s *timeline.Series) *float64 {
	const slack = 1 // second: a window too short for a rate is passed over
	if n.series == nil || j.absence(n) != "" {
		return nil
	}
	return latest(s, n.series.Last-slack)
}

func bytesOf(value *float64) *uint64 {
	if value == nil {
		return nil
	}
	return new(uint64(max(*value, 0)))
}

// percent is as wide at 100% as below it, so that nothing shifts as a job runs.
func percent(pct *float64) string {
	return fmt.Sprintf("%4s", cmp.Or(known("%s", pct, human.Percent), notAvailable))
}

func cpuValue(pct *float64, cpus float64) string {
	return percent(pct) + when(cpus > 0, " of "+human.Number(cpus))
}

func gpuValue(busy, work *float64) string {
	return cmp.Or(human.Join(" ", when(busy != nil, percent(busy)+" busy"), when(work != nil, percent(work)+" work")), percent(nil))
}

func memoryValue(held *uint64, limit float64) string {
	of := human.Bytes(uint64(math.Round(limit)))
	if held == nil {
		return notAvailable + when(limit > 0, " of "+of)
	}
	return human.Bytes(*held) + when(limit > 0, "/"+of)
}
