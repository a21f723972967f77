package billing

import (
	"math"

	"github.com/jobmon/jobmon/schema"
)

// A Bill is what a job was charged for. It holds nothing of the job's summary, and is empty if the cost is unknown.
type Bill struct{ charges []charge }

// Bill returns a job's.
func (r *Rates) Bill(m *schema.Merged) Bill {
	charges, _ := r.charges(m)
	for i := range charges {
		charges[i].attempt = nil
	}
	return Bill{charges}
}

// SU returns the cost.
func (b Bill) SU() (su float64) {
	for _, c := range b.charges {
		su += c.su(c.booked)
	}
	return su
}

// Saving returns how much less the job would have cost if it had booked no more than most, and its run
// time had been multiplied by longer. It is negative for a loss.
func (b Bill) Saving(most Request, longer float64) (su float64) {
	for _, c := range b.charges {
		was := c.booked
		less := Request{min(was.CPUs, most.CPUs), min(was.MemBytes, most.MemBytes), min(was.GPUs, most.GPUs), min(was.Nodes, most.Nodes), was.shards, was.mps}
		su += c.su(was) - c.su(less)*longer
	}
	return su
}

// Unlimited returns a request for which [Bill.Saving] is zero. The caller lowers the resources that are to change.
func Unlimited() Request {
	return Request{CPUs: math.Inf(1), MemBytes: math.Inf(1), GPUs: math.Inf(1), Nodes: math.Inf(1)}
}
