package metric

import "github.com/jobmon/jobmon/schema"

// gpuMean returns the mean of a figure over the GPUs that have it, weighted by time.
func gpuMean(m *schema.Merged, figure func(*schema.GPUSummary) *float64) *float64 {
	var sum, seconds float64
	for i := range m.GPUs {
		if x := figure(&m.GPUs[i]); x != nil {
			sum, seconds = sum+*x*m.GPUs[i].MeasuredSec, seconds+m.GPUs[i].MeasuredSec
		}
	}
	if seconds <= 0 {
		return nil
	}
	return new(sum / seconds)
}

// GPUBusyPct returns the share of the time in which the job's GPUs ran a kernel.
func GPUBusyPct(m *schema.Merged) *float64 {
	return gpuMean(m, func(g *schema.GPUSummary) *float64 { return g.UtilPctAvg })
}

// GPUWorkPct returns the share of their SMs that were active.
func GPUWorkPct(m *schema.Merged) *float64 {
	return gpuMean(m, func(g *schema.GPUSummary) *float64 { return g.SMActivePctAvg })
}
