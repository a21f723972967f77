package metric

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// ShareOfCPUs words how much of its CPUs a job used, after a comma; "" if that
// is unknown. It gives their number only if the share is of just those.
func ShareOfCPUs(m schema.Merged) string {
	if m.CPUBookingUsedPct == nil {
		return ""
	}
	return fmt.Sprintf(", %s %s", human.Percent(*m.CPUBookingUsedPct), OfCPUs(m))
}

// OfCPUs says what cpu_booking_used_pct is a share of, such as "of 8 CPUs".
func OfCPUs(m schema.Merged) string {
	whole := m.NumNodesAllocated != nil && *m.NumNodesAllocated == m.NumNodesReporting && len(m.Attempts) == 1
	if !whole || m.SUInputs == nil || m.SUInputs.NCPUs == nil {
		return "of the CPUs measured"
	}
	return "of " + human.Count(*m.SUInputs.NCPUs, "CPU")
}

// Reserved words the core-time that a job reserved, which must be known. As its
// cost is, that is a lower bound if an attempt's start is unknown, or all of an attempt.
func Reserved(m schema.Merged) (text string, atLeast bool) {
	unknownStart := func(in *schema.SUInputs) bool { return in != nil && in.WalltimeSource != schema.SourceScheduler }
	return human.CoreTime(*m.ReservedCoreHours * 3600), unknownStart(m.SUInputs) || len(m.Attempts) < m.Attempt ||
		slices.ContainsFunc(m.Attempts, func(a schema.Attempt) bool { return unknownStart(&a.SUInputs) })
}

// SetBy words the resource that sets a cost.
func SetBy(cost schema.Cost) string {
	switch cost.SetBy {
	case "cpu":
		return "CPUs"
	case "gpu":
		return "GPUs"
	case "billing":
		return "Slurm's billing"
	}
	return cost.SetBy
}

// GPUModel returns a GPU's name, and says so if the host uses its memory too. It is "" if the name is unknown.
func GPUModel(gpu schema.GPUIdentity) string {
	switch name := Known(gpu.Name); {
	case name != "" && gpu.MemKind == schema.GPUMemShared:
		return name + " (memory and power shared with the CPU)"
	case name != "" && gpu.MemKind == schema.GPUMemNUMA:
		return name + " (memory managed by the host)"
	default:
		return name
	}
}
