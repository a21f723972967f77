package summary

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// peaks is everything that a node's summary takes across its segments as it goes.
type peaks struct {
	interval                   float64
	cpuPct                     float64
	perCPUPct, perCPUSeconds   []float64
	working, memory, groupSwap *uint64
	withReused, leastWorking   *uint64
	rss, swap                  uint64
	procs, threads, fds        uint64

	gpuUtil, gpuTemperature, gpuPower []float64
	gpuMemory                         []uint64
	gpus                              schema.GPUInventory
}

func (p *peaks) add(s *schema.Sample, dt float64) {
	if s.IntervalSec > 0 {
		p.interval = max(p.interval, s.IntervalSec)
	} else if p.interval == 0 {
		p.interval = metric.Round(dt, 1) // logger-rs does not log its interval
	}
	if dt >= logfile.ShortestRateSec {
		p.cpuPct = max(p.cpuPct, s.CPUPctSum)
		p.perCPUPct = raiseEach(p.perCPUPct, s.SystemPerCPUPct)
	}
	p.perCPUSeconds = grow(p.perCPUSeconds, len(s.SystemPerCPUPct))
	for id, pct := range s.SystemPerCPUPct {
		if pct < 0 || pct > 100 { // min and max are slow on floats
			pct = min(max(pct, 0), 100)
		}
		p.perCPUSeconds[id] += pct * dt / 100
	}

	raise(&p.working, s.MemWorkingBytes)
	if working := opt.Value(s.MemWorkingBytes); s.MemReusedBytes != nil {
		raise(&p.withReused, new(working+*s.MemReusedBytes))
		if s.MemRecountedBytes != nil {
			raise(&p.leastWorking, new(working-min(*s.MemRecountedBytes, working)))
		}
	}
	raise(&p.memory, s.CgroupMemBytes)
	raise(&p.memory, s.CgroupMemPeakBytes)
	raise(&p.groupSwap, s.CgroupSwapBytes)
	p.rss, p.swap = max(p.rss, s.RSSBytesSum, opt.Value(s.RSSLargestProcessBytes)), max(p.swap, s.SwapBytes)
	p.procs, p.threads, p.fds = max(p.procs, s.NProcs), max(p.threads, s.NThreads), max(p.fds, s.NOpenFDs)
	p.addGPUs(s)
}

func (p *peaks) addGPUs(s *schema.Sample) {
	p.gpuUtil, p.gpuMemory = raiseEach(p.gpuUtil, s.GPUUtilization), raiseEach(p.gpuMemory, s.GPUMemoryUsed)
	p.gpuTemperature, p.gpuPower = raiseEach(p.gpuTemperature, s.GPUTemperature), raiseEach(p.gpuPower, s.GPUPower)
	p.gpus.GPUMemoryTotal = raiseEach(p.gpus.GPUMemoryTotal, s.GPUMemoryTotal)
	p.gpus.GPUPowerAvailable = grow(p.gpus.GPUPowerAvailable, len(s.GPUPowerAvailable))
	for i, available := range s.GPUPowerAvailable {
		p.gpus.GPUPowerAvailable[i] = p.gpus.GPUPowerAvailable[i] || available
	}
	if len(s.GPUIndices) > 0 {
		p.gpus.GPUIndices = s.GPUIndices
	}
	p.gpus.GPUIsNodeScoped = s.GPUIsNodeScoped
}

func raiseEach[N uint64 | float64](highest, values []N) []N {
	highest = grow(highest, len(values))
	for i, value := range values {
		if value > highest[i] {
			highest[i] = value
		}
	}
	return highest
}

func grow[T any](list []T, length int) []T {
	return append(list, make([]T, max(length-len(list), 0))...)
}

// copyOf is never nil: the contract has [] where Go would write null.
func copyOf[T any](list []T) []T { return append([]T{}, list...) }
