// Package metric owns telling a sample's readings from its placeholders, in
// the logs of jobmon and of logger-rs. Each function returns nil for a figure
// that was not measured.
package metric

import (
	"cmp"
	"math"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// Inherited reports whether logger-rs wrote the sample. Its counters do not
// begin at zero, and it has no way to say that something was not measured.
func Inherited(s *schema.Sample) bool { return s.ElapsedSec == nil }

// CPUPct returns the CPU use in the sample's window; 100 for each busy CPU.
func CPUPct(s *schema.Sample) *float64 {
	if s.CPUUsageSec == nil && !Inherited(s) {
		return nil
	}
	return &s.CPUPctSum
}

// CPUs returns how many CPUs the job may use.
func CPUs(s *schema.Sample) *uint64 {
	if len(s.AllowedCPUs) == 0 {
		return nil
	}
	return new(uint64(len(s.AllowedCPUs)))
}

// Memory returns the cgroup's memory, page cache included, else the processes' RSS.
func Memory(s *schema.Sample) *uint64 { return cmp.Or(s.CgroupMemBytes, ofTree(s, &s.RSSBytesSum)) }

// Swap returns the cgroup's swap, else the processes'.
func Swap(s *schema.Sample) *uint64 { return cmp.Or(s.CgroupSwapBytes, ofTree(s, &s.SwapBytes)) }

// ofTree returns a figure that stands in for the cgroup's where there is none.
func ofTree(s *schema.Sample, figure *uint64) *uint64 {
	if s.CgroupMemBytes != nil || s.MemWorkingBytes == nil && !Inherited(s) {
		return nil
	}
	return figure
}

// OfProcesses returns figure, one of the sample's, if processes were scanned.
func OfProcesses(s *schema.Sample, figure *uint64) *uint64 {
	if s.NProcs == 0 && s.IOReadSyscallBytes == nil && !Inherited(s) {
		return nil
	}
	return figure
}

// StorageBytes returns the cumulative bytes read from storage and written to it.
func StorageBytes(s *schema.Sample) (read, written *uint64) {
	if Inherited(s) && s.CgroupIOReadBytes != nil { // logger-rs then leaves io_* at 0
		return s.CgroupIOReadBytes, s.CgroupIOWriteBytes
	}
	return OfProcesses(s, &s.IOReadBytes), OfProcesses(s, &s.IOWriteBytes)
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

// Float returns a whole figure as a float.
func Float(n *uint64) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

// Known returns "" for the placeholder of a text that is unknown.
func Known(text string) string {
	if text == schema.Unknown {
		return ""
	}
	return text
}

// Round keeps the noise of floating-point sums out of the files.
func Round(x float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(x*scale) / scale
}

// Interval returns the seconds between samples. logger-rs does not log them.
func Interval(s *schema.Sample) float64 { return cmp.Or(s.IntervalSec, s.DtSec) }

// SilentAfter returns how long a node may log nothing before it is silent:
// three intervals, and a minute at least.
func SilentAfter(intervalSec float64) time.Duration {
	const longestIntervalSec = 86400 // beyond it, a number is damage
	return max(time.Duration(3*min(intervalSec, longestIntervalSec)*float64(time.Second)), time.Minute)
}
