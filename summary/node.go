package summary

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Summary returns the node's summary so far. It reports false if no segment
// has begun. Records can be added afterwards without changing it.
func (f *Fold) Summary() (schema.NodeSummary, bool) {
	if f.segment == nil {
		return schema.NodeSummary{}, false
	}
	all := tally{usage: f.earlier.usage, attempts: slices.Clone(f.earlier.attempts)}
	all.add(f.segment)
	start := &f.segment.Start
	n := schema.NodeSummary{
		Identity: start.Identity, Lineage: start.Lineage, Hostname: start.Hostname, NodeRank: start.NodeRank,
		NumNodesAllocated: start.NumNodes, Topology: start.Topology, TreePID: start.TreePID,
		TStart: timeString(f.first.T, zoneOf(f.first)), TEnd: timeString(f.segment.Last, zoneOf(start)),
		DurationSec: all.duration, IntervalSec: max(f.peaks.interval, start.IntervalSec), Samples: all.samples,
		Exit: f.segment.exit(), Partial: f.segment.End == nil, Attempts: all.attempts, LinesSkipped: f.skipped(),
		AllowedCPUs: copyOf(start.AllowedCPUs), Booked: start.Booked, MemOrigin: start.MemOrigin,

		Totals: all.Totals, IOReadOpsTotal: all.readOps, IOWriteOpsTotal: all.writeOps,
		CgroupIOReadOpsTotal: all.blockReads, CgroupIOWriteOpsTotal: all.blockWrites,
		NetRecvPacketsTotal: all.recvPackets, NetSentPacketsTotal: all.sentPackets,
	}
	n.BookedMemSource = cmp.Or(n.BookedMemSource, schema.Unknown)
	n.WalltimeEfficiencyPct = percent(n.Attempts[len(n.Attempts)-1].DurationSec, float64(n.BookedWalltimeSec))
	f.segment.describe(&n)
	f.peaks.fillCPU(&n)
	f.peaks.fillMemory(&n)
	f.peaks.fillGPUs(&n)
	f.host.fill(&n, start)
	n.MemWorkingBurstBytes = f.burst.above(n.MemWorkingPeakBytes)
	n.MemWithReusedPeakBytes, n.MemWorkingLeastPeakBytes = f.peaks.withReused, f.peaks.leastWorking
	n.GPUs, n.Phases, n.Stages = f.gpus.result(n.Hostname), f.phases.result(), f.stages.result()
	f.programs.fill(&n.Detail, n.Scopes, n.CPUCoreSeconds)
	f.steps.fill(&n.Detail)
	f.profile.fill(&n.Detail)
	if n.Quiet, n.MemoryGrowth = f.quiet.Final(), f.growth.result(f.segment.Segment); n.MemoryGrowth != nil {
		n.MemoryGrowth.Hostname = n.Hostname
	}
	n.App, n.AppNotes = f.app.result(n.Hostname)
	if len(n.GPUs) > 0 && n.Sources == nil { // logger-rs may list GPUs that are not the job's
		n.Sources = []schema.Source{{Name: schema.SourceGPU, Status: schema.StatusOK, Scope: schema.ScopeJob}}
		if n.GPUIsNodeScoped {
			n.Sources[0].Scope = schema.ScopeNode
		}
	}
	return n, true
}

func (p *peaks) fillCPU(n *schema.NodeSummary) {
	var capacity float64
	for _, a := range n.Attempts {
		capacity += a.DurationSec * float64(a.CPUs)
	}
	n.AvgCPUPercentOverRun = percent(n.CPUCoreSeconds, n.DurationSec)
	n.CPUEfficiencyPctAvg = percent(n.CPUCoreSeconds, capacity)
	n.CPUPctSumPeak = max(p.cpuPct, metric.Round(n.AvgCPUPercentOverRun, 2))
	n.CPUEfficiencyPctPeak = percent(n.CPUPctSumPeak/100, float64(len(n.AllowedCPUs)))

	cpus := len(p.perCPUSeconds)
	n.CPUCoreSecondsByCPU, n.TreeAvgCPUPercentByCPU = make([]float64, cpus), make([]float64, cpus)
	n.SystemPerCPUPctPeak = grow(copyOf(p.perCPUPct), cpus)
	for id, seconds := range p.perCPUSeconds {
		mean := metric.Round(percent(seconds, n.DurationSec), 2)
		n.CPUCoreSecondsByCPU[id], n.TreeAvgCPUPercentByCPU[id] = metric.Round(seconds, 3), mean
		n.SystemPerCPUPctPeak[id] = max(n.SystemPerCPUPctPeak[id], mean)
	}
	n.TreePerCPUPctPeak = n.SystemPerCPUPctPeak
}

func (p *peaks) fillMemory(n *schema.NodeSummary) {
	n.MemWorkingPeakBytes, n.CgroupMemPeakBytes, n.CgroupSwapPeakBytes = p.working, p.memory, p.groupSwap
	if p.memory != nil {
		n.CgroupMemPeakGB = new(gib(*p.memory))
	}
	n.RSSBytesPeak, n.RSSGBPeak, n.SwapBytesPeak = p.rss, gib(p.rss), p.swap
	n.NProcsPeak, n.NThreadsPeak, n.NOpenFDsPeak = p.procs, p.threads, p.fds
	n.BookedMemGB = gib(n.BookedMemBytes)
	n.MemEfficiencyPct = percent(float64(memoryPeak(n)), float64(n.BookedMemBytes))
}

func (p *peaks) fillGPUs(n *schema.NodeSummary) {
	n.GPUUtilizationPeak, n.GPUMemoryUsedPeak = copyOf(p.gpuUtil), copyOf(p.gpuMemory)
	n.GPUTemperaturePeak, n.GPUPowerPeak = copyOf(p.gpuTemperature), copyOf(p.gpuPower)
	n.GPUInventory = schema.GPUInventory{
		GPUMemoryTotal: copyOf(p.gpus.GPUMemoryTotal), GPUPowerAvailable: copyOf(p.gpus.GPUPowerAvailable),
		GPUIndices: copyOf(p.gpus.GPUIndices), GPUIsNodeScoped: p.gpus.GPUIsNodeScoped,
	}
}

func memoryPeak(n *schema.NodeSummary) uint64 { return opt.Or(n.CgroupMemPeakBytes, n.RSSBytesPeak) }

// zoneOf gives the node's zone, so that a replay elsewhere spells times alike.
func zoneOf(start *schema.Start) *time.Location {
	if offset := start.UTCOffsetSec; offset != nil && max(*offset, -*offset) < 24*3600 {
		return time.FixedZone("", *offset)
	}
	return time.Local
}

func timeString(unixSeconds float64, zone *time.Location) string {
	return time.Unix(int64(math.Floor(unixSeconds)), 0).In(zone).Format(schema.TimeLayout)
}
