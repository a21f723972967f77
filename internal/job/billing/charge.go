package billing

import (
	"cmp"
	"math"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// Charge is a job's attempts, kept apart from its summary so that another request can be priced later.
type Charge []charge

// ChargeOf returns nil if the job's cost is unknown.
func (r *Rates) ChargeOf(m *schema.Merged) Charge {
	charges, _ := r.charges(m)
	for i := range charges {
		charges[i].attempt = nil
	}
	return charges
}

// IsReported is true if the rates do not explain the cost, and so cannot price another request.
func (c Charge) IsReported() bool {
	return slices.ContainsFunc(c, func(each charge) bool { return each.reported != nil })
}

// With returns the cost with these CPUs and memory over all nodes. Zero keeps what was booked.
func (c Charge) With(cpus, memBytes float64) (su float64) {
	for _, each := range c {
		r := each.booked
		r.CPUs, r.MemBytes = cmp.Or(cpus, r.CPUs), cmp.Or(memBytes, r.MemBytes)
		su += each.su(r)
	}
	return su
}

// Saving returns how much less the job would have cost if it had booked no more than most, and its run
// time had been multiplied by longer. It is negative for a loss.
func (c Charge) Saving(most Request, longer float64) (su float64) {
	for _, each := range c {
		was := each.booked
		less := Request{min(was.CPUs, most.CPUs), min(was.MemBytes, most.MemBytes), min(was.GPUs, most.GPUs), min(was.Nodes, most.Nodes), was.shards, was.mps}
		su += each.su(was) - each.su(less)*longer
	}
	return su
}

// Unlimited returns a request for which [Charge.Saving] is zero. The caller lowers the resources that are to change.
func Unlimited() Request {
	return Request{CPUs: math.Inf(1), MemBytes: math.Inf(1), GPUs: math.Inf(1), Nodes: math.Inf(1)}
}
