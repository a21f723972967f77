// Package sizing works out one request for each kind of job from all its runs, and tests it on them.
// Package advice says what each run needed, and when a run does not justify a smaller request.
package sizing

import (
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/advice"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// A resource is one of the amounts that a request sets.
type resource int

const (
	cpus resource = iota
	memory
	walltime
	resources // their number
)

// amounts are for each node, and 0 where they are unknown.
type amounts [resources]float64

// Run is the little that is kept of one job. It shares no memory with the job's summary.
type Run struct {
	Name Name

	id, jobName string
	start, end  int64
	// finished is false if it failed, was killed or still runs.
	finished            bool
	startUnknown        bool
	nodes, workingNodes int
	tasks               int
	need                [resources]advice.Need
	slower              float64
	nodeMemBytes        float64 // the most that can be booked on its nodes; 0 if that is unknown
	charge              billing.Charge
}

// RunOf takes a job whose outcome is set. rates may be nil.
func RunOf(m *schema.Merged, rates *billing.Rates) *Run {
	needs := advice.NeedsOf(m, rates)
	r := &Run{
		Name: NameOf(m), id: strings.Clone(m.JobID), jobName: strings.Clone(m.JobName), start: unixSeconds(m.TStart), end: unixSeconds(m.TEnd),
		finished: outcome.SeverityOf(m.Outcome) != outcome.Bad && m.Outcome != schema.OutcomeRunning && m.NumNodesReporting > 0 && len(m.NodesPartial) == 0,
		nodes:    needs.Nodes, workingNodes: needs.WorkingNodes, tasks: needs.Tasks, slower: needs.Slower,
		need: [...]advice.Need{cpus: needs.CPUs, memory: needs.MemBytes, walltime: needs.WalltimeSec},
	}
	r.Name.User, r.Name.Text = strings.Clone(r.Name.User), strings.Clone(r.Name.Text)
	r.startUnknown = opt.Value(m.SUInputs).WalltimeSource != schema.SourceScheduler
	if len(m.PerNode) > 0 {
		r.nodeMemBytes = bookableShare * float64(opt.Value(m.PerNode[0].NodeMemTotalBytes))
	}
	if charge := rates.ChargeOf(m); !charge.IsReported() {
		r.charge = charge
	}
	return r
}

func unixSeconds(text string) int64 {
	t, _ := time.Parse(schema.TimeLayout, text) // a job that has not begun sorts first
	return t.Unix()
}

// used is what a request must cover. The time allows for having only the CPUs that were needed.
func (r *Run) used(of resource) float64 {
	if of == walltime {
		return r.need[of].Used * (1 + r.slower)
	}
	return r.need[of].Used
}

func (r *Run) killedAtALimit() bool { return r.need[memory].Exceeded || r.need[walltime].Exceeded }

// isReading is true if the run shows all that it needed of a resource.
func (r *Run) isReading(of resource) bool { return r.need[of].Keep == "" && !r.killedAtALimit() }

// tooBrief is true of a run that was over before it could be measured.
func (r *Run) tooBrief() bool {
	const briefSec = 120
	return r.need[walltime].Used < briefSec && r.need[cpus].Keep != "" && r.need[memory].Keep != "" && r.need[walltime].Keep != ""
}

// longerWith returns the most that so many CPUs on each node can multiply the run's time by.
func (r *Run) longerWith(given float64) float64 {
	if given == 0 || given >= r.need[cpus].Booked {
		return 1
	}
	return (1 + r.slower) * max(r.need[cpus].Used/given, 1)
}

// wouldFail is true if the run is known to take more memory or time than a request gives.
func (r *Run) wouldFail(request amounts) bool {
	exceeds := func(of resource, factor float64) bool {
		n := r.need[of]
		return n.Endless || request[of] > 0 && (n.Used*factor > request[of] || n.Exceeded && request[of] <= n.Booked)
	}
	return exceeds(memory, 1) || exceeds(walltime, r.longerWith(request[cpus]))
}
