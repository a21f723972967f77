package human

import (
	"fmt"

	"github.com/jobmon/jobmon/schema"
)

// ShareOfCPUs spells how much of its CPUs a job used, after a comma; "" if that
// is unknown. It gives their number only if the share is of just those.
func ShareOfCPUs(m schema.Merged) string {
	if m.CPUBookingUsedPct == nil {
		return ""
	}
	whole := m.NumNodesAllocated != nil && *m.NumNodesAllocated == m.NumNodesReporting && len(m.Attempts) == 1
	if !whole || m.SUInputs == nil || m.SUInputs.NCPUs == nil {
		return fmt.Sprintf(", %s of the CPUs measured", Percent(*m.CPUBookingUsedPct))
	}
	return fmt.Sprintf(", %s of %s", Percent(*m.CPUBookingUsedPct), Count(*m.SUInputs.NCPUs, "CPU"))
}
