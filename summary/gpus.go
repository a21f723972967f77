package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// gpuFold is a node's GPUs, in the order that they were first seen.
type gpuFold []*gpuTally

type gpuTally struct {
	// known has the identity, the peaks, and the counters of earlier segments.
	known schema.GPUSummary
	// These two count from the start of this segment.
	energy *float64
	health *schema.GPUHealth

	throttled                                  float64
	util, memBusy, clock, power                mean
	smActive, occupancy, tensor, dram          mean
	nvlinkRecv, nvlinkSent, pcieRecv, pcieSent mean
}

// find returns nil only if there are too many. The index matters where the UUID is unknown.
func (f *gpuFold) find(uuid string, index int) *gpuTally {
	for _, g := range *f {
		if g.known.UUID == uuid && (uuid != schema.Unknown || g.known.Index == index) {
			return g
		}
	}
	if len(*f) == mostListed {
		return nil
	}
	g := &gpuTally{known: schema.GPUSummary{GPUIdentity: schema.GPUIdentity{UUID: uuid, Index: max(index, 0), Name: schema.Unknown}}}
	*f = append(*f, g)
	return g
}

func (f *gpuFold) add(gpus []schema.GPU, dt float64) {
	for i := range gpus {
		if g := f.find(gpus[i].UUID, gpus[i].Index); g != nil {
			g.add(&gpus[i], dt)
		}
	}
}

func (g *gpuTally) add(r *schema.GPU, dt float64) {
	k := &g.known
	k.GPUIdentity, k.WorkSource = r.GPUIdentity, cmp.Or(r.WorkSource, k.WorkSource)
	k.MeasuredSec += dt
	raise(&k.UtilPctPeak, r.UtilPct)
	raise(&k.MemUsedPeakBytes, r.MemUsedBytes)
	raise(&k.MemTotalBytes, r.MemTotalBytes)
	raise(&k.TempCPeak, r.TempC)
	raise(&k.MemTempCPeak, r.MemTempC)
	raise(&k.PowerWattsPeak, r.PowerWatts)
	raise(&k.PowerLimitWatts, r.PowerLimitWatts)
	raise(&g.energy, r.EnergyJoules)
	if len(r.ThrottleReasons) > 0 {
		g.throttled += dt
		k.ThrottleReasons = including(k.ThrottleReasons, r.ThrottleReasons...)
	}
	g.util.add(r.UtilPct, dt)
	g.memBusy.add(r.MemBusyPct, dt)
	g.clock.add(r.SMClockMHz, dt)
	g.power.add(r.PowerWatts, dt)
	g.smActive.add(r.SMActivePct, dt)
	g.occupancy.add(r.SMOccupancyPct, dt)
	g.tensor.add(r.TensorActivePct, dt)
	g.dram.add(r.DRAMActivePct, dt)
	g.nvlinkRecv.add(r.NVLinkRecvBytesPerSec, dt)
	g.nvlinkSent.add(r.NVLinkSentBytesPerSec, dt)
	g.pcieRecv.add(r.PCIeRecvBytesPerSec, dt)
	g.pcieSent.add(r.PCIeSentBytesPerSec, dt)
}

// including returns a sorted set with values in it, and leaves set as it was.
func including[T cmp.Ordered](set []T, values ...T) []T {
	for _, value := range values {
		if i, found := slices.BinarySearch(set, value); !found && len(set) < mostListed {
			set = slices.Insert(slices.Clone(set), i, value)
		}
	}
	return set
}

func (f *gpuFold) addHealth(report *schema.GPUHealthReport) {
	for i := range report.GPUs {
		if g := f.find(report.GPUs[i].UUID, 0); g != nil {
			g.health = laterHealth(g.health, report.GPUs[i], raise)
		}
	}
}

// laterHealth keeps what a later report no longer tells, as that of a lost GPU does not.
func laterHealth(before *schema.GPUHealth, now schema.GPUHealth, count func(**uint64, *uint64)) *schema.GPUHealth {
	if before != nil {
		count(&now.ECCUncorrected, before.ECCUncorrected)
		count(&now.PCIeReplays, before.PCIeReplays)
		count(&now.NVLinkErrors, before.NVLinkErrors)
		now.RetiredPages, now.RemappedRows = cmp.Or(now.RetiredPages, before.RetiredPages), cmp.Or(now.RemappedRows, before.RemappedRows)
		now.RemapPending, now.RemapFailed = cmp.Or(now.RemapPending, before.RemapPending), cmp.Or(now.RemapFailed, before.RemapFailed)
	}
	return &now
}

func (f *gpuFold) addXID(event *schema.XID) {
	if g := f.find(event.UUID, 0); g != nil {
		g.known.XIDs = including(g.known.XIDs, event.XID)
	}
}

func (f *gpuFold) newSegment() {
	for _, g := range *f {
		g.known, g.energy, g.health = g.withThisSegment(), nil, nil
	}
}

func (g *gpuTally) withThisSegment() schema.GPUSummary {
	s := g.known
	addAmount(&s.EnergyJoules, g.energy)
	if g.health != nil {
		s.Health = laterHealth(s.Health, *g.health, add)
	}
	return s
}

func (f *gpuFold) result(hostname string) (all []schema.GPUSummary) {
	for _, g := range *f {
		s := g.withThisSegment()
		s.Hostname, s.MeasuredSec = hostname, metric.Round(s.MeasuredSec, 3)
		if g.throttled > 0 {
			s.ThrottledSec = new(metric.Round(g.throttled, 3))
		}
		s.UtilPctAvg, s.MemBusyPctAvg, s.SMClockMHzAvg, s.PowerWattsAvg = g.util.value(), g.memBusy.value(), g.clock.value(), g.power.value()
		s.SMActivePctAvg, s.SMOccupancyPctAvg = g.smActive.value(), g.occupancy.value()
		s.TensorActivePctAvg, s.DRAMActivePctAvg = g.tensor.value(), g.dram.value()
		s.NVLinkRecvBytesPerSecAvg, s.NVLinkSentBytesPerSecAvg = g.nvlinkRecv.value(), g.nvlinkSent.value()
		s.PCIeRecvBytesPerSecAvg, s.PCIeSentBytesPerSecAvg = g.pcieRecv.value(), g.pcieSent.value()
		all = append(all, s)
	}
	return all
}
