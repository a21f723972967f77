package summary

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The thresholds of the warnings, which docs/reference/advice.md lists.
const (
	fullPct           = 90
	stealPct          = 20
	leastSwapBytes    = 16 << 20
	cpuPressurePct    = 50
	memoryPressurePct = 20
	ioPressurePct     = 50
	slowedClock       = 0.8
)

// watch looks for trouble in one node's records. A logger has none, and pays nothing.
type watch struct {
	episodes episodes
	topClock map[string]float64 // by UUID

	// These belong to the segment.
	diskRead, fabricRead, healthRead float64
	ecc                              map[string]uint64 // by UUID
	wasActive                        map[string]bool   // by port
}

func newWatch() *watch { return &watch{episodes: episodes{}, topClock: map[string]float64{}} }

func (w *watch) add(record any) {
	switch r := record.(type) {
	case *schema.Disk:
		for _, f := range r.Filesystems {
			w.episodes.level(diskFull, f.Path, min(w.diskRead, r.T), r.T, f.UsedPct, fullPct)
		}
		w.diskRead = r.T
	case *schema.Fabric:
		w.addFabric(r)
	case *schema.GPUHealthReport:
		w.addHealth(r)
	case *schema.XID:
		w.episodes.hit(gpuXID, r.UUID, r.T, r.T, 1, strconv.FormatUint(r.XID, 10))
	}
}

func (w *watch) newSegment(start *schema.Start) {
	w.diskRead, w.fabricRead, w.healthRead, w.ecc, w.wasActive = start.T, start.T, start.T, nil, nil
}

// addStep takes a step from before to now. The interval is for a sample that does not tell its own.
func (w *watch) addStep(s *step, now *segment, before *usage, interval float64) {
	all, from := w.episodes, s.T-min(s.seconds, cmp.Or(s.DtSec, s.seconds))
	if gap := s.gap; gap > metric.SilentAfter(cmp.Or(s.IntervalSec, interval)).Seconds() {
		all.hit(loggerPaused, "", s.T-gap, s.T, gap)
	}
	w.addMemory(s, &now.start, from)
	if s.NodeCPUStealPct != nil {
		all.level(stolen, "", from, s.T, *s.NodeCPUStealPct, stealPct)
	}
	if kills := rise(before.OOMKills, now.OOMKills); kills > 0 {
		all.hit(oomKilled, "", s.start(), s.T, kills)
	}
	if errors := rise(before.IBErrorsTotal, now.IBErrorsTotal); errors > 0 {
		all.hit(fabricErrors, "", s.start(), s.T, errors)
	}
	stalled := func(resource string, then, now *float64, threshold float64) {
		if now != nil && s.seconds > 0 {
			all.level(pressure, resource, s.start(), s.T, min(100*rise(then, now)/s.seconds, 100), threshold)
		}
	}
	stalled("cpu", before.CPUPressureSomeSec, now.CPUPressureSomeSec, cpuPressurePct)
	stalled("memory", before.MemPressureSomeSec, now.MemPressureSomeSec, memoryPressurePct)
	stalled("io", before.IOPressureSomeSec, now.IOPressureSomeSec, ioPressurePct)
	for i := range s.gpus {
		if gpu := &s.gpus[i]; w.isSlowed(gpu) {
			all.hit(gpuThrottled, gpu.UUID, from, s.T, s.T-from, gpu.ThrottleReasons...)
		}
	}
}

func (w *watch) addMemory(s *step, start *schema.Start, from float64) {
	if swap := max(s.SwapBytes, opt.Value(s.CgroupSwapBytes)); swap >= leastSwapBytes {
		w.episodes.hit(swapping, "", from, s.T, float64(swap))
	}
	limit := float64(start.BookedMemBytes)
	switch {
	case limit == 0 || !start.BookedMemIsPerNode && opt.Or(start.NumNodes, 1) > 1:
	case s.MemWorkingBytes != nil:
		w.episodes.level(memoryFull, "", from, s.T, 100*float64(*s.MemWorkingBytes)/limit, fullPct)
	case metric.Inherited(s.Sample):
		w.episodes.level(memoryFullWithCache, "", from, s.T, 100*float64(opt.Or(s.CgroupMemBytes, s.RSSBytesSum))/limit, fullPct)
	}
}

// isSlowed passes over a power cap that costs little speed: a card that works hard runs at its limit.
func (w *watch) isSlowed(gpu *schema.GPU) bool {
	top := w.topClock[gpu.UUID]
	if clock := opt.Value(gpu.SMClockMHz); clock > top && len(w.topClock) < mostListed {
		w.topClock[gpu.UUID] = clock
	}
	if slices.Equal(gpu.ThrottleReasons, []string{schema.ThrottlePowerCap}) {
		return opt.Or(gpu.SMClockMHz, top) < slowedClock*top
	}
	return len(gpu.ThrottleReasons) > 0
}

// addFabric passes over a port that was never up: most nodes have one with no cable.
func (w *watch) addFabric(r *schema.Fabric) {
	active := map[string]bool{}
	for _, port := range r.Ports {
		if active[port.Name] = port.State == "ACTIVE"; !active[port.Name] && w.wasActive[port.Name] {
			active[port.Name] = true
			w.episodes.hit(fabricDown, port.Name, min(w.fabricRead, r.T), r.T, 1, port.State)
		}
	}
	w.wasActive, w.fabricRead = active, r.T
}

func (w *watch) addHealth(r *schema.GPUHealthReport) {
	from, ecc := min(w.healthRead, r.T), map[string]uint64{}
	for _, gpu := range r.GPUs {
		if ecc[gpu.UUID] = max(w.ecc[gpu.UUID], opt.Value(gpu.ECCUncorrected)); ecc[gpu.UUID] > w.ecc[gpu.UUID] {
			w.episodes.hit(gpuECC, gpu.UUID, from, r.T, float64(ecc[gpu.UUID]-w.ecc[gpu.UUID]))
		}
		if gpu.Lost {
			w.episodes.hit(gpuBroken, gpu.UUID, from, r.T, 1, "the driver lost it")
		}
		if opt.Value(gpu.RemapFailed) {
			w.episodes.hit(gpuBroken, gpu.UUID, from, r.T, 1, "remapping a memory row failed")
		}
	}
	w.ecc, w.healthRead = ecc, r.T
}
