package outcome

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// NodeEnd is how an attempt ended on one node.
type NodeEnd struct {
	schema.Exit
	Signal string
}

// Worst returns the end that stands for all of an attempt's nodes: the first
// failure, else the first that is unknown, else success. There must be one at least.
func Worst(ends []NodeEnd) NodeEnd {
	severity := func(end NodeEnd) int {
		switch {
		case end.ExitStatus == nil:
			return 1
		case *end.ExitStatus != 0:
			return 2
		}
		return 0
	}
	worst := slices.MaxFunc(ends, func(a, b NodeEnd) int { return severity(a) - severity(b) })
	worst.ExitReason = cmp.Or(worst.ExitReason, schema.ExitOf(worst.ExitStatus).ExitReason)
	return worst
}
