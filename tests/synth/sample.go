package synth

import (
	"cmp"
	"time"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	gpuMemory     = 80 << 30
	gpuPowerLimit = 700.0
	packetBytes   = 1200
)

// totals are a node's counters.
type totals struct {
	cpu, system, ioWait, read, write float64
	fabric, cpuJoules, requests      float64
	gpuJoules                        []float64
	recv, sent, oomKills, memoryPeak uint64
}

func (n *node) sample(from, at time.Duration, l Load) *schema.Sample {
	dt, t := (at - from).Seconds(), &n.totals
	used := l.CPU * float64(n.CPUs)
	working := pages(l.Memory * float64(n.MemBytes))
	cache := min(pages(l.Cache*float64(n.MemBytes)), n.MemBytes-min(working, n.MemBytes))
	recv, sent := uint64(l.Net*dt), uint64(l.Net*dt*0.6)
	n.samples++
	n.slow.cpuSec += used * dt
	t.cpu, t.system, t.ioWait = t.cpu+used*dt, t.system+used*dt*l.System, t.ioWait+l.IOWait*dt
	t.read, t.write, t.recv, t.sent = t.read+l.Read*dt, t.write+l.Write*dt, t.recv+recv, t.sent+sent
	t.oomKills, t.memoryPeak = t.oomKills+l.OOMKills, max(t.memoryPeak, working+cache)

	cores := n.cores(l)
	s := &schema.Sample{
		Event: schema.EventSample, Identity: n.Identity, Hostname: n.start.Hostname, T: n.unix(at), DtSec: metric.Round(dt, 3),
		ElapsedSec: new(metric.Round((at - n.began).Seconds(), 3)), IntervalSec: n.start.IntervalSec, AllowedCPUs: n.start.AllowedCPUs,
		CPUPctSum: metric.Round(100*used, 2), CPUEfficiencyPct: metric.Round(100*l.CPU, 2), SystemCPUEfficiency: metric.Round(100*used, 2),
		SystemPerCPUPct: cores, TreePerCPUPct: cores, CPUUsageSec: new(metric.Round(t.cpu, 6)),
		CPUUserSec: new(metric.Round(t.cpu-t.system, 6)), CPUSystemSec: new(metric.Round(t.system, 6)),
		CPUThrottledSec: new(0.0), CPUThrottledPeriods: new(uint64(0)), CPUPressureSomeSec: new(metric.Round(t.cpu/1000/float64(n.CPUs), 6)),
		MemPressureSomeSec: new(0.0), MemPressureFullSec: new(0.0),
		IOPressureSomeSec: new(metric.Round(t.ioWait, 6)), IOPressureFullSec: new(metric.Round(t.ioWait/2, 6)),
		IOReadSyscallBytes: new(uint64(t.read * 1.1)), IOWriteSyscallBytes: new(uint64(t.write * 1.02)), OOMKills: new(t.oomKills),
		MemWorkingBytes: &working, MemCacheBytes: &cache, MemLimitBytes: new(n.MemBytes),
		CgroupMemBytes: new(working + cache), CgroupMemPeakBytes: new(t.memoryPeak), CgroupSwapBytes: new(uint64(0)),
		RSSBytesSum: working + 48<<20, NProcs: 4, NThreads: uint64(n.CPUs + 3), NOpenFDs: 64,
		MajorFaults: uint64(t.read / 1e8), MinorFaults: uint64(t.cpu * 420),
		IOReadBytes: pages(t.read), IOWriteBytes: pages(t.write), IOReadOps: uint64(t.read) >> 17, IOWriteOps: uint64(t.write) >> 17,
		NetRecvBytes: recv, NetSentBytes: sent, NetRecvPackets: recv / packetBytes, NetSentPackets: sent / packetBytes, NetIsNodeScoped: true,
		NetRecvBytesTotal: new(t.recv), NetSentBytesTotal: new(t.sent),
		NetRecvPacketsTotal: new(t.recv / packetBytes), NetSentPacketsTotal: new(t.sent / packetBytes),
		Booked: n.start.Booked, Topology: n.start.Topology,
	}
	n.addGPUs(s, l)
	if n.WholeNode {
		n.addWholeNode(s, l)
	}
	return s
}

// cores divides the window's CPU time among the CPUs, so that they add up to the job's total.
func (n *node) cores(l Load) []float64 {
	cores, working := make([]float64, n.CPUs), min(cmp.Or(l.Cores, n.CPUs), n.CPUs)
	each := min(1, l.CPU*float64(n.CPUs)/float64(working))
	for id := 0; id < working; id += 2 {
		var skew float64
		if id+1 < working {
			skew = min(each, 1-each) * (n.random.Float64() - 0.5)
			cores[id+1] = metric.Round(100*(each-skew), 1)
		}
		cores[id] = metric.Round(100*(each+skew), 1)
	}
	return cores
}

func (n *node) addGPUs(s *schema.Sample, l Load) {
	s.GPUUtilization, s.GPUTemperature, s.GPUPower = make([]float64, n.GPUs), make([]float64, n.GPUs), make([]float64, n.GPUs)
	s.GPUMemoryUsed, s.GPUMemoryTotal = make([]uint64, n.GPUs), make([]uint64, n.GPUs)
	s.GPUPowerAvailable, s.GPUIndices, s.GPUIsNodeScoped = make([]bool, n.GPUs), make([]int, n.GPUs), n.GPUs == 0
	var joules float64
	for i := range n.GPUs {
		busy := n.share(l.GPUBusy, 0.02)
		work := min(busy, n.noisy(l.GPUWork, 0.04))
		watts, celsius, memory := metric.Round(min(gpuPowerLimit, 72+120*busy+560*work), 1), metric.Round(33+48*work, 0), pages(l.GPUMem*gpuMemory)
		n.totals.gpuJoules[i] += watts * s.DtSec
		joules += n.totals.gpuJoules[i]
		s.GPUUtilization[i], s.GPUTemperature[i], s.GPUPower[i] = metric.Round(100*busy, 0), celsius, watts
		s.GPUMemoryUsed[i], s.GPUMemoryTotal[i], s.GPUPowerAvailable[i], s.GPUIndices[i] = memory, gpuMemory, true, i
		s.GPUs = append(s.GPUs, schema.GPU{
			UUID: GPUUUID(n.rank, i), Index: i, Name: "NVIDIA H100 80GB HBM3", T: s.T,
			UtilPct: new(metric.Round(100*busy, 0)), MemUsedBytes: &memory, MemTotalBytes: new(uint64(gpuMemory)), MemBusyPct: new(metric.Round(60*work, 0)),
			SMClockMHz: new(1980.0), TempC: &celsius, PowerWatts: &watts, PowerLimitWatts: new(gpuPowerLimit),
			EnergyJoules: new(metric.Round(n.totals.gpuJoules[i], 1)), EnergySource: "counter",
			SMActivePct: new(metric.Round(100*work, 1)), SMOccupancyPct: new(metric.Round(45*work, 1)),
			TensorActivePct: new(metric.Round(70*work, 1)), DRAMActivePct: new(metric.Round(55*work, 1)), WorkSource: "gpm",
		})
	}
	if n.GPUs > 0 {
		s.GPUEnergyJoules = new(metric.Round(joules, 1))
	}
}

func (n *node) addWholeNode(s *schema.Sample, l Load) {
	t := &n.totals
	t.fabric += l.Fabric * s.DtSec
	t.cpuJoules += float64(n.CPUs) * (2 + 5*l.CPU) * s.DtSec
	s.NodeDiskReadBytesTotal, s.NodeDiskWriteBytesTotal = new(pages(t.read/50)), new(pages(t.write/20))
	s.IBRecvBytesTotal, s.IBSentBytesTotal, s.IBErrorsTotal = new(uint64(t.fabric)), new(uint64(t.fabric*0.9)), new(uint64(0))
	s.LustreReadBytesTotal, s.LustreWriteBytesTotal = new(uint64(t.read)), new(uint64(t.write))
	s.CPUEnergyJoules, s.DRAMEnergyJoules = new(metric.Round(t.cpuJoules, 1)), new(metric.Round(t.cpuJoules/8, 1))
	var busiest float64
	for _, pct := range s.SystemPerCPUPct {
		busiest = max(busiest, pct)
	}
	const reserved = 8 << 30
	s.NodeState = schema.NodeState{
		NodeCPUUserPct: new(metric.Round(100*l.CPU*(1-l.System), 2)), NodeCPUSystemPct: new(metric.Round(100*l.CPU*l.System, 2)),
		NodeCPUIOWaitPct: new(metric.Round(100*min(l.IOWait, 1-l.CPU), 2)), NodeCPUStealPct: new(metric.Round(100*l.Steal, 2)),
		NodeCPUBusiestCorePct: &busiest, NodeLoad1: new(metric.Round(l.CPU*float64(n.CPUs), 2)), CPUTempC: new(metric.Round(41+34*l.CPU, 0)),
		NodeMemTotalBytes: new(n.MemBytes + reserved), NodeMemUsedBytes: new(*s.MemWorkingBytes + reserved/4),
	}
}

func pages(bytes float64) uint64 { return uint64(bytes) &^ 4095 }
