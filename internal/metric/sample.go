package metric

import (
	"math"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// The keys that come from logger-rs are always written, with a zero where nothing
// was measured. The functions here tell those placeholders from readings.

// Inherited reports whether logger-rs wrote the sample. Its counters do not
// begin at zero, and it has no way to say that something was not measured.
func Inherited(s *schema.Sample) bool { return s.ElapsedSec == nil }

func when(measured bool, n uint64) float64 {
	if !measured {
		return math.NaN()
	}
	return float64(n)
}

func sum(a, b *uint64) float64 { return when(a != nil || b != nil, opt.Value(a)+opt.Value(b)) }

func cpuPct(s *sample) float64 {
	if s.CPUUsageSec == nil && !Inherited(s) {
		return math.NaN()
	}
	return s.CPUPctSum
}

func memory(s *sample) float64 {
	if s.CgroupMemBytes != nil {
		return float64(*s.CgroupMemBytes)
	}
	return when(s.MemWorkingBytes != nil || s.RSSBytesSum > 0 || Inherited(s), s.RSSBytesSum)
}

func swap(s *sample) float64 {
	if s.CgroupSwapBytes != nil {
		return float64(*s.CgroupSwapBytes)
	}
	return when(Inherited(s) || hasProcesses(s) && (s.MemWorkingBytes != nil || s.CgroupMemBytes != nil), s.SwapBytes)
}

func hasProcesses(s *sample) bool { return s.NProcs > 0 || s.IOReadSyscallBytes != nil || Inherited(s) }

// hasProcessIO allows for logger-rs, which reads the processes' I/O only if it cannot read the cgroup's.
func hasProcessIO(s *sample) bool {
	return s.IOReadSyscallBytes != nil || s.IOReadBytes|s.IOWriteBytes|s.IOReadOps|s.IOWriteOps != 0 ||
		s.CgroupIOReadBytes == nil && hasProcesses(s)
}

// storage prefers the processes' count to the cgroup's, which has only block devices.
func storage(s *sample, processes uint64, cgroup *uint64) float64 {
	if hasProcessIO(s) {
		return float64(processes)
	}
	return Value(cgroup)
}

func gpuPower(s *sample) float64 {
	var power Mean
	for gpus, i := GPUs(s), 0; i < len(gpus); i++ {
		power.Add(Value(gpus[i].PowerWatts), 1)
	}
	if power.Weight == 0 {
		return math.NaN()
	}
	return power.Sum
}

// GPUs returns the sample's GPUs. Those of logger-rs have no UUID and no name.
func GPUs(s *schema.Sample) []schema.GPU {
	if len(s.GPUs) > 0 {
		return s.GPUs
	}
	gpus := make([]schema.GPU, max(len(s.GPUUtilization), len(s.GPUMemoryUsed)))
	for i := range gpus {
		gpus[i] = schema.GPU{
			UtilPct: at(s.GPUUtilization, i), TempC: at(s.GPUTemperature, i),
			MemUsedBytes: at(s.GPUMemoryUsed, i), MemTotalBytes: at(s.GPUMemoryTotal, i),
		}
		gpus[i].Index = opt.Or(at(s.GPUIndices, i), i)
		if available := at(s.GPUPowerAvailable, i); available == nil || *available {
			gpus[i].PowerWatts = at(s.GPUPower, i)
		}
	}
	return gpus
}

func at[T any](list []T, i int) *T {
	if i >= len(list) {
		return nil
	}
	return &list[i]
}

// NamedGPUs is [GPUs] for what is written out: one of logger-rs's has the UUID and the name "unknown".
func NamedGPUs(s *schema.Sample) []schema.GPU {
	if len(s.GPUs) > 0 || !Inherited(s) {
		return s.GPUs
	}
	gpus := GPUs(s)
	for i := range gpus {
		gpus[i].UUID, gpus[i].Name = schema.Unknown, schema.Unknown
	}
	return gpus
}
