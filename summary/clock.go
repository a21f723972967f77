package summary

import (
	"math"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// leastStepSec is well above the rounding of a sample's two clocks.
	leastStepSec = 1
	// leastSkewSec is well above the time between two nodes' starts, or ends.
	leastSkewSec = 10
)

// clock undoes steps of a node's wall clock, so that the times of an attempt
// run on from its start. A step would otherwise be charged for.
type clock struct{ ahead float64 }

// notice compares a sample's steadied time with the monotonic clock's, and returns the size of a new step.
func (c *clock) notice(t, monotonic float64) (step float64) {
	if step = metric.Round(t-monotonic, 3); math.Abs(step) < leastStepSec {
		return 0
	}
	c.ahead = metric.Round(c.ahead+step, 3)
	return step
}

// steadied returns record, or a copy with its time put right. An event may have
// been stamped before the step, or on another node: its time is then nearer to last as it is.
func (c *clock) steadied(record any, last float64) any {
	if c.ahead == 0 {
		return record
	}
	always := func(t *float64) { *t = metric.Round(*t-c.ahead, 3) }
	ifNearer := func(t *float64) {
		if math.Abs(*t-c.ahead-last) < math.Abs(*t-last) {
			always(t)
		}
	}
	switch r := record.(type) {
	case *schema.Start:
		return changed(r, func(r *schema.Start) { always(&r.T) })
	case *schema.Sample:
		return changed(r, func(r *schema.Sample) { always(&r.T) })
	case *schema.End:
		return changed(r, func(r *schema.End) { ifNearer(&r.T) })
	case *schema.Mark:
		return changed(r, func(r *schema.Mark) { ifNearer(&r.T) })
	case *schema.Disk:
		return changed(r, func(r *schema.Disk) { ifNearer(&r.T) })
	case *schema.Fabric:
		return changed(r, func(r *schema.Fabric) { ifNearer(&r.T) })
	case *schema.GPUHealthReport:
		return changed(r, func(r *schema.GPUHealthReport) { ifNearer(&r.T) })
	case *schema.XID:
		return changed(r, func(r *schema.XID) { ifNearer(&r.T) })
	case *schema.Scrape:
		return changed(r, func(r *schema.Scrape) { ifNearer(&r.T) })
	}
	return record
}

func changed[T any](record *T, change func(*T)) *T {
	own := *record
	change(&own)
	return &own
}

// skew returns how far a node's clock seems to be ahead of the first node's.
// The scheduler starts and ends a job's nodes together, so a node that did both
// later by the same amount has another clock.
func (a *attempt) skew(p part) float64 {
	first := a.parts[0]
	atStart, atEnd := p.Start-first.Start, p.End-first.End
	if a.booking == nil || a.booking.JobStart == nil || math.Abs(atEnd) < leastSkewSec || math.Abs(atStart-atEnd) >= leastSkewSec/2 {
		return 0
	}
	return atEnd
}
