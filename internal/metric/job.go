package metric

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// The functions here read a metric from a merged summary, and return nil for a placeholder.

func jobCPUTime(m *schema.Merged) *float64 {
	if m.CPUScope == "" {
		return nil
	}
	return &m.CPUCoreSeconds
}

func jobMemory(m *schema.Merged) *float64 {
	return Optional(when(m.MemScope != "" && m.MemPeakBytesMaxNode > 0, m.MemPeakBytesMaxNode))
}

// jobStorage chooses as [storage] does.
func jobStorage(m *schema.Merged, processes uint64, cgroup *uint64) *float64 {
	if m.IOReadSyscallBytes != nil || m.IOReadBytesTotal+m.IOWriteBytesTotal > 0 {
		return new(float64(processes))
	}
	return Float(cgroup)
}

func jobGPUMemory(m *schema.Merged) *float64 {
	var peak *uint64
	for i := range m.GPUs {
		peak = opt.Max(peak, m.GPUs[i].MemUsedPeakBytes)
	}
	return Float(peak)
}

// gpuMean weights each GPU by the time for which it was measured.
func gpuMean(m *schema.Merged, of func(*schema.GPUSummary) *float64) *float64 {
	var mean Mean
	for i := range m.GPUs {
		mean.Add(Value(of(&m.GPUs[i])), m.GPUs[i].MeasuredSec)
	}
	return Optional(mean.Value())
}

// GPUBusyPct returns the share of the time in which the job's GPUs ran a kernel.
func GPUBusyPct(m *schema.Merged) *float64 {
	return gpuMean(m, func(g *schema.GPUSummary) *float64 { return g.UtilPctAvg })
}

// GPUWorkPct returns the share of their SMs that were active.
func GPUWorkPct(m *schema.Merged) *float64 {
	return gpuMean(m, func(g *schema.GPUSummary) *float64 { return g.SMActivePctAvg })
}
