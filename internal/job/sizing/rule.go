package sizing

import (
	"math"

	"github.com/jobmon/jobmon/internal/job/advice"
)

const (
	// Headroom is this share of the largest reading, and more while runs are few or spread. That part shrinks
	// with the root of their number.
	baseHeadroom, fewHeadroom, spreadHeadroom = 0.25, 0.25, 0.5
	// Time varies more than memory does, and unused time is not charged.
	timeHeadroomFactor = 2
	minHeadroomBytes   = 128 << 20
	// What a killed run would have needed is unknown, so the step is large.
	killedFactor = 2
	// A run that did not finish is the largest if it had used this much more than any that did.
	largestFactor = 1.1
	// The system keeps the rest of a node's memory.
	bookableShare = 0.95
)

// rule folds runs, in the order of their ends, into a request. It can be asked after each.
type rule struct {
	of           [resources]evidence
	nodeMemBytes float64
}

// evidence is what the runs so far show of one resource.
type evidence struct {
	readings   int
	sum        float64
	largest    *Run // of the readings
	mostBooked float64
	mostUsed   float64 // by any run

	// Of the runs that are not readings:
	held       *Run // the one that booked most, of those that finished
	unfinished *Run // the one that used most, of those that did not, or were too brief
	killed     *Run // the one that booked most, of those that were killed at this limit
}

func (x *rule) add(r *Run) {
	x.nodeMemBytes = max(x.nodeMemBytes, r.nodeMemBytes)
	for of := range resources {
		e, need := &x.of[of], r.need[of]
		e.mostBooked, e.mostUsed = max(e.mostBooked, need.Booked), max(e.mostUsed, need.Used)
		bookedMore := func(other *Run) bool { return other == nil || need.Booked >= other.need[of].Booked }
		usedMore := func(other *Run) bool { return other == nil || r.used(of) >= other.used(of) }
		switch {
		case r.isReading(of):
			if e.readings, e.sum = e.readings+1, e.sum+r.used(of); usedMore(e.largest) {
				e.largest = r
			}
		case r.finished && !r.tooBrief() && !r.killedAtALimit():
			if bookedMore(e.held) {
				e.held = r
			}
		case usedMore(e.unfinished):
			e.unfinished = r
		}
		if need.Exceeded && bookedMore(e.killed) {
			e.killed = r
		} else if e.killed != nil && r.finished && !r.killedAtALimit() && need.Used > e.killed.need[of].Booked {
			e.killed = nil // a retry has shown how much more it takes
		}
	}
}

// A basis says which run set an amount, and why.
type basis struct {
	amount float64
	run    *Run
	why    reason
}

type reason int

const (
	byReading reason = iota // the largest, with headroom
	byBooking               // the run does not justify less than it booked
	byKill                  // it needs more than it booked
	byNode                  // so does it, but a node has no more
)

func (x *rule) request() (request amounts) {
	for of := range resources {
		request[of] = x.decide(of).amount
	}
	return request
}

// decide gives no amount if a run must keep a booking that is unknown.
func (x *rule) decide(of resource) (b basis) {
	e := &x.of[of]
	if e.largest != nil {
		b = basis{e.withHeadroom(of), e.largest, byReading}
	}
	keepers := [...]*Run{e.held, x.of[memory].killed, x.of[walltime].killed, nil}
	if u := e.unfinished; u != nil && (e.largest == nil || u.used(of) > largestFactor*e.largest.used(of)) {
		keepers[len(keepers)-1] = u
	}
	for _, r := range keepers {
		switch {
		case r == nil:
		case r.need[of].Booked == 0:
			return basis{0, r, byBooking}
		case r.need[of].Booked > b.amount:
			b = basis{r.need[of].Booked, r, byBooking}
		}
	}
	if of != cpus && b.amount < e.mostUsed { // the limit was not enforced
		b.amount = round(of, e.mostUsed*(1+baseHeadroom))
	}
	if k := e.killed; k != nil && killedFactor*k.need[of].Booked >= b.amount {
		b = basis{round(of, killedFactor*k.need[of].Booked), k, byKill}
	}
	if most := max(math.Floor(x.nodeMemBytes/(256<<20))*(256<<20), e.mostBooked); of == memory && x.nodeMemBytes > 0 && b.amount > most {
		if b.amount = most; b.why == byKill {
			b.why = byNode
		}
	}
	return b
}

// headroom is a share of the largest reading.
func (e *evidence) headroom(of resource) float64 {
	n := float64(e.readings)
	spread := 1 - e.sum/n/max(e.largest.used(of), 1)
	return headroomFactor(of) * (baseHeadroom + (fewHeadroom+spreadHeadroom*spread)/math.Sqrt(n))
}

// headroomFactor is 0 for CPUs: a run that lacks one is only slower.
func headroomFactor(of resource) float64 {
	return [...]float64{cpus: 0, memory: 1, walltime: timeHeadroomFactor}[of]
}

func (e *evidence) withHeadroom(of resource) float64 {
	used := e.largest.used(of)
	if e.unfinished != nil && of != cpus {
		used = max(used, min(e.unfinished.used(of), largestFactor*used))
	}
	amount := used * (1 + e.headroom(of))
	if of == memory {
		amount = max(amount, used+minHeadroomBytes)
	}
	// A booking that has had room to spare is not raised.
	if amount = round(of, amount); e.mostBooked > 0 && (of == cpus || used*(1+baseHeadroom) <= e.mostBooked) {
		return min(amount, e.mostBooked)
	}
	return amount
}

func round(of resource, amount float64) float64 {
	switch of {
	case memory:
		return float64(advice.RoundMemory(amount))
	case walltime:
		return float64(advice.RoundTime(amount))
	}
	return math.Ceil(amount)
}
