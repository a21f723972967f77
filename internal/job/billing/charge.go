package billing

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// Charge is a job's attempts, kept apart from its summary so that another request can be priced later.
type Charge []charge

// ChargeOf returns nil if the job's cost is unknown.
func (r *Rates) ChargeOf(m *schema.Merged) Charge {
	charges, _ := r.charges(m)
	if slices.ContainsFunc(charges, func(c charge) bool { return c.reported != nil }) {
		return nil // the rates do not explain it, so they cannot price another
	}
	for i := range charges {
		charges[i].attempt = nil
	}
	return charges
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
