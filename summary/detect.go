package summary

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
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

// detector finds what to warn of in one node's records. A logger has none, and pays nothing.
type detector struct {
	episodes episodes
	topClock map[string]float64 // by UUID
	levels   levels
	victim   victimFinder

	// These belong to the segment.
	diskRead, fabricRead, healthRead float64
	ecc                              map[string]uint64 // by UUID
	wasActive                        map[string]bool   // by port
}

func newDetector(levels levels) *detector {
	return &detector{episodes: episodes{}, topClock: map[string]float64{}, levels: levels}
}

// add is given the interval for a sample that does not have its own.
func (d *detector) add(record *logfile.Record, interval float64) {
	if start := record.Segment.Start.T; record.Begins {
		d.diskRead, d.fabricRead, d.healthRead, d.ecc, d.wasActive = start, start, start, nil, nil
	}
	if step, end := math.Abs(record.ClockStepSec), record.Segment.Last; step != 0 {
		d.episodes.hit(clockStepped, "", end-opt.Value(record.Window).DtSec, end, step)
	}
	switch r := record.Value.(type) {
	case *schema.Sample:
		d.addWindow(record.Window, &record.Segment.Start, interval)
		d.levels.add(record.Window, &record.Segment.Start)
	case *schema.Programs:
		d.victim.addPrograms(r)
	case *schema.Disk:
		for _, f := range r.Filesystems {
			d.episodes.level(diskFull, f.Path, min(d.diskRead, r.T), r.T, f.UsedPct, fullPct)
		}
		d.diskRead = r.T
	case *schema.Fabric:
		d.addFabric(r)
	case *schema.GPUHealthReport:
		d.addHealth(r)
	case *schema.XID:
		d.episodes.hit(gpuXID, r.UUID, r.T, r.T, 1, strconv.FormatUint(r.XID, 10))
	}
}

func (d *detector) addWindow(window *logfile.Window, start *schema.Start, interval float64) {
	s, all := window.Sample, d.episodes
	// A gauge is of the sample's own time, and a counter's increase of any lost lines' too.
	from, since := s.T-min(window.Seconds, window.DtSec), s.T-window.Seconds
	if gap := window.GapSec; gap > metric.SilentAfter(cmp.Or(s.IntervalSec, interval)).Seconds() {
		all.hit(loggerPaused, "", s.T-gap, s.T, gap)
	}
	d.addMemory(s, start, from)
	if s.NodeCPUStealPct != nil {
		all.level(stolen, "", from, s.T, *s.NodeCPUStealPct, stealPct)
	}
	if kills := window.Increase(metric.OOMKills); kills > 0 {
		d.victim.addKill(all.hit(oomKilled, "", since, s.T, kills), nodeMemoryLimit(start))
	}
	d.victim.addSample(s)
	if errors := window.Increase(metric.FabricErrors); errors > 0 {
		all.hit(fabricErrors, "", since, s.T, errors)
	}
	stalled := func(resource string, id metric.ID, threshold float64) {
		if seconds := window.Increase(id); !math.IsNaN(seconds) && window.Seconds > 0 {
			all.level(pressure, resource, since, s.T, min(100*seconds/window.Seconds, 100), threshold)
		}
	}
	stalled("cpu", metric.CPUPressure, cpuPressurePct)
	stalled("memory", metric.MemPressure, memoryPressurePct)
	stalled("io", metric.IOPressure, ioPressurePct)
	for i := range s.GPUs {
		if gpu := &s.GPUs[i]; d.isSlowed(gpu) {
			all.hit(gpuThrottled, gpu.UUID, from, s.T, s.T-from, gpu.ThrottleReasons...)
		}
	}
}

func (d *detector) addMemory(s *schema.Sample, start *schema.Start, from float64) {
	if swap := max(s.SwapBytes, opt.Value(s.CgroupSwapBytes)); swap >= leastSwapBytes {
		d.episodes.hit(swapping, "", from, s.T, float64(swap))
	}
	limit := nodeMemoryLimit(start)
	switch {
	case limit == 0:
	case s.MemWorkingBytes != nil: // huge pages are working memory, but need not be charged to the limit
		charged := min(*s.MemWorkingBytes, opt.Or(s.CgroupMemBytes, *s.MemWorkingBytes))
		d.episodes.level(memoryFull, "", from, s.T, 100*float64(charged)/limit, fullPct)
	case metric.Inherited(s):
		d.episodes.level(memoryFullWithCache, "", from, s.T, 100*float64(opt.Or(s.CgroupMemBytes, s.RSSBytesSum))/limit, fullPct)
	}
}

// isSlowed passes over a power cap that costs little speed: a card that works hard runs at its limit.
func (d *detector) isSlowed(gpu *schema.GPU) bool {
	top := d.topClock[gpu.UUID]
	if clock := opt.Value(gpu.SMClockMHz); clock > top && len(d.topClock) < mostListed {
		d.topClock[gpu.UUID] = clock
	}
	if slices.Equal(gpu.ThrottleReasons, []string{schema.ThrottlePowerCap}) {
		return opt.Or(gpu.SMClockMHz, top) < slowedClock*top
	}
	return len(gpu.ThrottleReasons) > 0
}

// addFabric passes over a port that was never up: most nodes have one with no cable.
func (d *detector) addFabric(r *schema.Fabric) {
	active := map[string]bool{}
	for _, port := range r.Ports {
		if active[port.Name] = port.State == "ACTIVE"; !active[port.Name] && d.wasActive[port.Name] {
			active[port.Name] = true
			d.episodes.hit(fabricDown, port.Name, min(d.fabricRead, r.T), r.T, 1, port.State)
		}
	}
	d.wasActive, d.fabricRead = active, r.T
}

func (d *detector) addHealth(r *schema.GPUHealthReport) {
	from, ecc := min(d.healthRead, r.T), map[string]uint64{}
	for _, gpu := range r.GPUs {
		if ecc[gpu.UUID] = max(d.ecc[gpu.UUID], opt.Value(gpu.ECCUncorrected)); ecc[gpu.UUID] > d.ecc[gpu.UUID] {
			d.episodes.hit(gpuECC, gpu.UUID, from, r.T, float64(ecc[gpu.UUID]-d.ecc[gpu.UUID]))
		}
		if gpu.Lost {
			d.episodes.hit(gpuBroken, gpu.UUID, from, r.T, 1, "the driver lost it")
		}
		if opt.Value(gpu.RemapFailed) {
			d.episodes.hit(gpuBroken, gpu.UUID, from, r.T, 1, "remapping a memory row failed")
		}
	}
	d.ecc, d.healthRead = ecc, r.T
}
