package advice

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/job/billing"
)

// saving prices a finding's change. Where that saves nothing, remark says why.
func (p *plan) saving(f *finding) (su *float64, remark string) {
	if f.change.walltimeSec > 0 || p.rates == nil {
		return nil, ""
	}
	cost, err := p.rates.Cost(f.job.Merged)
	if err != nil || cost.SetBy == billing.Reported {
		return nil, ""
	}
	if alone := p.saved(f.change); alone > 0 {
		return &alone, ""
	}
	setBy := map[string]string{billing.CPU: "CPUs set", billing.Memory: "memory sets", billing.GPU: "GPUs set"}[cost.SetBy]
	remark = "This alone saves nothing"
	if ownResource := cost.SetBy == billing.Memory && f.change.memBytes > 0 || cost.SetBy == billing.CPU && f.change.cpus > 0; ownResource {
		remark += ", because the rest of the booking would be charged as much"
	} else if setBy != "" {
		remark += ", because " + setBy + " the charge"
	}
	// Under a model that charges the largest resource, two changes can save what neither does.
	var others request
	for _, other := range p.findings {
		if other != f {
			others = others.with(other.change)
		}
	}
	if together := p.saved(p.next); together > p.saved(others) {
		return nil, fmt.Sprintf("%s; with the other changes here it would have saved %s.", remark, billing.SU(together))
	}
	return nil, remark + ", but a smaller job may start sooner."
}

// saved returns the total that the change would have saved the jobs.
func (p *plan) saved(change request) (su float64) {
	for _, t := range p.tasks {
		next := t.booked.with(change)
		nodes := float64(next.nodes)
		most := billing.Unlimited()
		if change.nodes > 0 {
			most.Nodes = nodes
		}
		if change.nodes > 0 || change.cpus > 0 {
			most.CPUs = nodes * float64(next.cpus)
		}
		if next.memBytes > 0 && (change.nodes > 0 || change.memBytes > 0) {
			most.MemBytes = nodes * float64(next.memBytes)
		}
		if next.gpus != nil && (change.nodes > 0 || change.gpus != nil) {
			most.GPUs = nodes * float64(*next.gpus)
		}
		su += t.charge.Saving(most, 1+change.slower)
	}
	return billing.Tidy(max(su, 0))
}
