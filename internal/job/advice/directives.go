package advice

import (
	"strings"

	"github.com/jobmon/jobmon/schema"
)

// What starts and binds ranks where the scheduler has no program for that.
const mpiLauncher, mpiBinding = "mpirun", "--map-by slot:PE=%d"

// dialect is how advice is spelled for one scheduler. Each has a file of its own.
type dialect struct {
	name      string // as a booking has it
	walltime  func(sec uint64) string
	resources func(j *job, change, all, next request) (lines []string, how string)

	launcher, binding string // the program that starts ranks, and its options that bind each to %d CPUs
	launchesApart     bool   // the launcher's tasks are not its children, even on its own node

	// matchesID recognises a job id by what follows its number, for logs that name
	// no scheduler. distinctIDs is true if no other id looks like that. Both are optional,
	// as is isGadi.
	matchesID   func(afterNumber string) bool
	distinctIDs bool
	isGadi      func(*job) bool
}

func dialects() []dialect {
	return []dialect{
		slurmDialect(),
		pbsDialect(),
	}
}

// dialectOf goes by the booking, which may be nil, and else by the job's id.
// With no scheduler, the dialect has no name.
func dialectOf(booking *schema.Booking, id string) dialect {
	found := dialect{launcher: mpiLauncher, binding: mpiBinding}
	afterNumber := strings.TrimLeft(id, "0123456789")
	for _, d := range dialects() {
		switch {
		case booking != nil && booking.Scheduler == d.name:
			return d
		// An id may have been given by hand, and then a bare number could be anything.
		case (booking == nil || d.distinctIDs) && afterNumber != id && d.matchesID != nil && d.matchesID(afterNumber):
			found = d
		}
	}
	return found
}

// directives spells a change for the job script, and says how the lines fit
// into it. all is every rule's change: no two findings may give one option two
// values, and each must be safe by itself, so a line brings along those that it
// depends on.
func (j *job) directives(change, all request) (lines []string, how string) {
	switch next := j.booked.with(all); {
	case j.dialect.name == "" || change == request{}:
		return nil, ""
	case change.walltimeSec > 0:
		return []string{j.dialect.walltime(next.walltimeSec)}, ""
	default:
		return j.dialect.resources(j, change, all, next)
	}
}
