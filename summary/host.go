package summary

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	busyCPUPct = 60
	idleCPUPct = 10
	// mostListed bounds each list of a node's things, which a damaged log could make endless.
	mostListed = 256
	mostCPUs   = 8192 // that Linux can have
)

// hostFold sums up the whole node, and how the job is spread over its CPUs.
type hostFold struct {
	user, system, iowait, steal, busiest, load mean
	threads, busyCPUs, idleCPUs                mean
	cpuset, runnable, blocked                  mean
	loadPeak, temperature                      *float64
	memory, memoryUsed                         *uint64
	// CPU time by the per-CPU values and by the job's own, over the same windows.
	byCPUSeconds, jobSeconds float64
	secondsByCPUsInUse       []float64

	filesystems         []schema.Filesystem
	ports, earlierPorts []schema.FabricPort
}

func (h *hostFold) add(w *logfile.Window, allowed []int) {
	s, dt := w.Sample, w.DtSec
	h.user.add(s.NodeCPUUserPct, dt)
	h.system.add(s.NodeCPUSystemPct, dt)
	h.iowait.add(s.NodeCPUIOWaitPct, dt)
	h.steal.add(s.NodeCPUStealPct, dt)
	h.busiest.add(s.NodeCPUBusiestCorePct, dt)
	h.load.add(s.NodeLoad1, dt)
	raise(&h.loadPeak, s.NodeLoad1)
	raise(&h.temperature, s.CPUTempC)
	raise(&h.memory, s.NodeMemTotalBytes)
	raise(&h.memoryUsed, s.NodeMemUsedBytes)
	h.runnable.Add(metric.Value(s.NRunnable), dt)
	h.blocked.Add(metric.Value(s.NBlocked), dt)
	if dt > 0 {
		h.cpuset.Add(w.Increase(metric.CpusetTime)/dt, dt)
	}
	if threads := float64(s.NThreads); threads > 0 {
		h.threads.add(&threads, dt)
	}
	if !math.IsNaN(w.Value(metric.CPU)) {
		cpus := int(min(max(math.Round(s.CPUPctSum/100), 0), mostCPUs))
		h.secondsByCPUsInUse = grow(h.secondsByCPUsInUse, cpus+1)
		h.secondsByCPUsInUse[cpus] += dt
	}
	if len(s.SystemPerCPUPct) > 0 && len(allowed) > 0 {
		h.addCPUs(s, dt, allowed)
	}
}

func (h *hostFold) addCPUs(s *schema.Sample, dt float64, allowed []int) {
	var busy, idle int // counted without branches, which would be mispredicted
	var sum float64
	for _, id := range allowed {
		if uint(id) >= uint(len(s.SystemPerCPUPct)) {
			continue
		}
		pct := s.SystemPerCPUPct[id]
		if sum += pct; pct > busyCPUPct {
			busy++
		}
		if pct < idleCPUPct {
			idle++
		}
	}
	h.busyCPUs.Add(float64(busy), dt)
	h.idleCPUs.Add(float64(idle), dt)
	h.byCPUSeconds += sum * dt / 100
	h.jobSeconds += s.CPUPctSum * dt / 100
}

// cpusInUseFor returns the fewest CPUs that were enough for a share of the time.
func (h *hostFold) cpusInUseFor(share float64) *int {
	var all, within float64
	for _, seconds := range h.secondsByCPUsInUse {
		all += seconds
	}
	for cpus, seconds := range h.secondsByCPUsInUse {
		if within += seconds; within > 0 && within >= share*all {
			return &cpus
		}
	}
	return nil
}

// perCPUIsTheJobs allows for the kernel's own work, which is on the job's CPUs but not in its cgroup.
func (h *hostFold) perCPUIsTheJobs(cpus int) bool {
	return math.Abs(h.byCPUSeconds-h.jobSeconds) <= 0.15*h.jobSeconds+0.01*float64(cpus)*h.busyCPUs.Weight
}

func (h *hostFold) addDisk(disk *schema.Disk) {
	for _, now := range disk.Filesystems {
		i := slices.IndexFunc(h.filesystems, func(f schema.Filesystem) bool { return f.Path == now.Path })
		if i < 0 && len(h.filesystems) < mostListed {
			h.filesystems = append(h.filesystems, now)
		} else if i >= 0 && now.UsedPct >= h.filesystems[i].UsedPct {
			h.filesystems[i] = now
		}
	}
}

func (h *hostFold) newSegment() { h.earlierPorts, h.ports = h.allPorts(), nil }

// allPorts adds this segment's errors to those of the earlier ones.
func (h *hostFold) allPorts() []schema.FabricPort {
	all := slices.Clone(h.earlierPorts)
	for _, port := range h.ports {
		i := slices.IndexFunc(all, func(p schema.FabricPort) bool { return p.Name == port.Name })
		if i < 0 {
			if len(all) < mostListed {
				all = append(all, port)
			}
			continue
		}
		if sums := maps.Clone(all[i].Errors); sums != nil {
			for name, count := range port.Errors {
				sums[name] += count
			}
			port.Errors = sums
		}
		all[i] = port
	}
	return all
}

func (h *hostFold) fill(n *schema.NodeSummary, start *schema.Start) {
	n.NodeFigures = schema.NodeFigures{
		NodeCPUUserPctAvg: h.user.value(), NodeCPUSystemPctAvg: h.system.value(),
		NodeCPUIOWaitPctAvg: h.iowait.value(), NodeCPUStealPctAvg: h.steal.value(), NodeCPUBusiestCorePctAvg: h.busiest.value(),
		NodeLoad1Avg: h.load.value(), NodeLoad1Peak: opt.Copy(h.loadPeak), CPUTempCPeak: opt.Copy(h.temperature),
		NodeMemTotalBytes: opt.Copy(h.memory), NodeMemUsedPeakBytes: opt.Copy(h.memoryUsed),
		PhysicalCores: start.PhysicalCores, Inventory: start.Inventory, NThreadsAvg: h.threads.value(), CPUsInUseP95: h.cpusInUseFor(0.95),
		CpusetBusyAvg: h.cpuset.value(), NRunnableAvg: h.runnable.value(), NBlockedAvg: h.blocked.value(),
		Filesystems: slices.Clone(h.filesystems), FabricPorts: h.allPorts(),
	}
	if n.CPUScope != "" && h.perCPUIsTheJobs(len(n.AllowedCPUs)) {
		n.CPUsBusyAvg, n.CPUsIdleAvg = h.busyCPUs.value(), h.idleCPUs.value()
	} else if h.byCPUSeconds > h.jobSeconds && h.busyCPUs.Weight > 0 {
		// These shares are everyone's. An older log has nothing else, and a guest that loses ticks counts too few seconds.
		raise(&n.CpusetBusyAvg, new(metric.Round(h.byCPUSeconds/h.busyCPUs.Weight, 2)))
	}
	if cpus := cmp.Or(opt.Value(start.BookedCPUs), len(n.AllowedCPUs)); cpus > 0 && n.NThreadsPeak > 0 {
		n.ThreadsPerCPUPeak = new(metric.Round(float64(n.NThreadsPeak)/float64(cpus), 2))
	}
}
