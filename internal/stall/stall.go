// Package stall decides when a node is quiet, and when a whole job has stalled. The logger, the
// summary and the live views all ask it, so they agree.
//
// A [Node] takes one log's records, and finds the stretches in which the node did no work. A [Job]
// keeps what those have in common over all nodes. What was not measured always counts as work.
package stall

import "slices"

const (
	// A stall lasts for longSec, or for shortSec if that is over half the run.
	longSec, shortSec = 600, 60
	// LookBackSec is how much of the end of each log tells whether a job is in a stall.
	LookBackSec = longSec + 2*slackSec
	// slackSec is how much earlier than the others a quiet node's log may end. Logs are not written at the same moment.
	slackSec = 120
	// maxSpans is the most that are kept for a node. The shortest are dropped.
	maxSpans = 64
)

// A Span is a stretch of time without work, in Unix seconds.
type Span struct {
	Start, End float64
	// Spinning is true if CPUs were busy with waiting.
	Spinning bool
}

// Seconds returns the span's length.
func (s Span) Seconds() float64 { return s.End - s.Start }

func (s Span) isStallIn(runSec float64) bool {
	return s.Seconds() >= longSec || s.Seconds() >= shortSec && s.Seconds() > runSec/2
}

// union adds a span to some that are in order and apart.
func union(spans []Span, s Span) []Span {
	if s.Seconds() <= 0 {
		return spans
	}
	spans = slices.DeleteFunc(spans, func(other Span) bool {
		if other.End < s.Start || s.End < other.Start {
			return false
		}
		if other.Seconds() >= s.Seconds() {
			s.Spinning = other.Spinning
		}
		s.Start, s.End = min(s.Start, other.Start), max(s.End, other.End)
		return true
	})
	at := len(spans)
	for at > 0 && spans[at-1].Start > s.Start {
		at--
	}
	return slices.Insert(spans, at, s)
}

// intersection returns the time that is in both lists.
func intersection(a, b []Span) (both []Span) {
	for len(a) > 0 && len(b) > 0 {
		if s := (Span{max(a[0].Start, b[0].Start), min(a[0].End, b[0].End), a[0].Spinning || b[0].Spinning}); s.Seconds() >= shortSec {
			both = append(both, s)
		}
		if a[0].End < b[0].End {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}

// Describe says what a stall looked like, for people.
func Describe(spinning bool) string {
	if spinning {
		return "its CPUs only spun in MPI or a barrier"
	}
	return "no CPU work, I/O or GPU work"
}
