package billing

import (
	"fmt"

	"github.com/jobmon/jobmon/schema"
)

// nci charges for a job's CPUs or for its share of the node's memory, counted in cores, whichever is
// greater. That share is not rounded up. A GPU is paid for through the CPUs that must be booked with
// it.
type nci struct {
	coresPerNode, memPerNode float64
}

func (nci) lacks(booked schema.SUInputs) string {
	switch {
	case booked.NCPUs == nil:
		return lacksCPUs
	case booked.MemBytes == nil:
		return lacksMemory
	}
	return ""
}

func (n nci) memoryShare(r Request) float64 { return r.MemBytes * n.coresPerNode / n.memPerNode }

func (n nci) units(r Request) units {
	if share := n.memoryShare(r); share > r.CPUs {
		return units{charged: share, exact: share, setBy: Memory}
	}
	return units{charged: r.CPUs, exact: r.CPUs, setBy: CPU}
}

func (n nci) explain(r Request) string {
	return fmt.Sprintf("max(%s, %s GiB x %s / %s GiB = %s)", counted(r.CPUs, "CPU"),
		formatTerm(r.MemBytes/gib), formatTerm(n.coresPerNode), formatTerm(n.memPerNode/gib), formatTerm(n.memoryShare(r)))
}
