package advice

import (
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// codeOtherRuns is not a rule. It marks advice that says that other runs kept a request from being smaller.
const codeOtherRuns = "other_runs"

// atLeast is what a run is known to have needed.
func (n Need) atLeast() float64 {
	if n.Exceeded {
		return max(n.Used, n.Booked)
	}
	return n.Used
}

// heedOtherRuns advises again, with what the others needed as a floor. alone is the advice without them.
func (p *plan) heedOtherRuns(alone []schema.Advice, others []Needs) []schema.Advice {
	if len(others) == 0 || !slices.ContainsFunc(p.findings, isSmaller) {
		return alone
	}
	again := &plan{rates: p.rates, jobs: p.jobs, tasks: p.tasks, array: p.array, arrayReason: p.arrayReason}
	var memBytes, sec float64
	for _, o := range others {
		memBytes, sec = max(memBytes, o.MemBytes.atLeast()), max(sec, o.WalltimeSec.atLeast()*(1+o.Slower))
		again.floor.cpus, again.floor.nodes = max(again.floor.cpus, int(math.Ceil(o.CPUs.Used))), max(again.floor.nodes, o.WorkingNodes)
	}
	again.floor.memBytes, again.floor.walltimeSec = uint64(min(memBytes, 1<<62)), roundTime(timeHeadroom*sec)
	advice := again.run()
	if a, b := p.next, again.next; a.nodes == b.nodes && a.cpus == b.cpus && a.memBytes == b.memBytes && a.walltimeSec == b.walltimeSec {
		return advice
	}
	return append(advice, schema.Advice{
		Code:    codeOtherRuns,
		Message: "Other runs of this job needed more than this one, and no less than that is advised. For one request that serves them all, see: jobsum advise",
		Evidence: fmt.Sprintf("%s needed up to %s, %s and %s", human.Count(len(others), "other run"),
			human.Count(again.floor.cpus, "CPU"), human.Bytes(uint64(memBytes)), human.Seconds(sec)),
	})
}
