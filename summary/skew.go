package summary

import (
	"math"
)

// leastSkewSec is well above the time between two nodes' starts, or ends.
const leastSkewSec = 10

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
