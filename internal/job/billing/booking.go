package billing

import (
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// BookingOf returns what is known about the booking of a, one of m's attempts, in the queue q, which
// may be zero. The CPUs and GPUs that the job could use count as booked only if the job was confined
// to them.
func BookingOf(m *schema.Merged, a *schema.Attempt, q Queue) schema.SUInputs {
	inputs := a.SUInputs
	if inputs.NCPUsSource == "cpusets" && !confined(m, schema.SourceCpuset) {
		inputs.NCPUs = nil
	}
	if inputs.NGPUs == nil && opt.Value(a.Booking).SharesGPU() {
		inputs.NGPUs = new(0)
	}
	if inputs.NGPUs != nil {
		return inputs
	}
	if seen := len(m.GPUs); seen > 0 && len(m.Attempts) == 1 && len(a.Hosts) > 0 && confined(m, schema.SourceGPU) {
		inputs.NGPUs = new(seen * int(nodesOf(m, a)) / len(a.Hosts))
	} else if cpus := int(amount(inputs.NCPUs)); cpus > 0 && q.CPUsPerGPU > 0 && cpus%q.CPUsPerGPU == 0 {
		inputs.NGPUs = new(cpus / q.CPUsPerGPU)
	}
	return inputs
}

// confined is true unless some node says that a source was not the job's own.
func confined(m *schema.Merged, source string) bool {
	return !slices.ContainsFunc(m.Sources, func(s schema.SourceCoverage) bool {
		return s.Name == source && (s.Status != schema.StatusOK || s.Scope != schema.ScopeJob)
	})
}

// nodesOf counts the last attempt's missing nodes too.
func nodesOf(m *schema.Merged, a *schema.Attempt) float64 {
	if a == &m.Attempts[len(m.Attempts)-1] {
		return max(float64(len(a.Hosts)), amount(m.NumNodesAllocated))
	}
	return float64(len(a.Hosts))
}
