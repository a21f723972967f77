package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/schema"
)

// mostFailed tasks are read although they are not the largest, since their logs may tell of a stall or a leak.
const mostFailed = 10

// A Task is what advice needs of every job that it is for. It holds nothing of the job's summary.
type Task struct {
	index  int
	booked request
	charge billing.Charge
	sizes  []float64 // by each measure that a rule takes the largest task by; only in an array

	cutShort                                        string
	unseen, hasMemory, hasCPU, hasFailed, endedWell bool
}

// TaskOf takes one of an array's tasks. rates may be nil.
func TaskOf(m *schema.Merged, rates *billing.Rates) Task {
	j := newJob(m, rates)
	t := j.task(rates)
	t.sizes = append(make([]float64, 0, 2+len(rules)), j.threads(), j.mostSlower())
	for _, r := range rules {
		t.sizes = append(t.sizes, r.size(j))
	}
	return t
}

func (j *job) task(rates *billing.Rates) Task {
	return Task{
		index: opt.Value(j.ArrayIndex), booked: j.booked, charge: rates.ChargeOf(j.Merged),
		cutShort: j.cutShort(), hasMemory: j.MemScope != "", hasCPU: j.CPUScope != "", hasFailed: j.failed(),
		unseen:    j.partlyMeasured() && j.elapsed >= briefSec || j.outside != nil, // a brief task is mostly its script's start
		endedWell: !j.failed() && j.cutShort() == "" && !j.partlyMeasured(),
	}
}

// ForArray advises on the request that an array's tasks share. For each resource it uses the task that needed
// most. It calls read for the few tasks that it examines, and what that returns replaces them in tasks.
// It advises no less than other runs, outside the array, have needed.
func ForArray(tasks []Task, read func(place int) *schema.Merged, rates *billing.Rates, others ...Needs) []schema.Advice {
	if len(tasks) == 0 {
		return nil
	}
	p, succeeded := &plan{rates: rates, tasks: tasks, array: true}, &plan{rates: rates}
	for _, place := range examined(tasks) {
		j := newJob(read(place), rates)
		if p.jobs, tasks[place] = append(p.jobs, j), j.task(rates); tasks[place].endedWell {
			succeeded.jobs = append(succeeded.jobs, j)
		}
	}
	p.arrayReason = whyNoSmallerArray(tasks)
	advice := p.heedOtherRuns(p.run(), others)
	return append(advice, p.withheld(succeeded)...)
}

// examined returns the places of the largest task by each measure, both of all and of those that ended well.
func examined(tasks []Task) (places []int) {
	var all, endedWell []int
	for place := range tasks {
		if all = append(all, place); tasks[place].endedWell {
			endedWell = append(endedWell, place)
		} else if tasks[place].hasFailed && len(places) < mostFailed {
			places = append(places, place)
		}
	}
	for measure := range tasks[0].sizes {
		bySize := func(a, b int) int { return cmp.Compare(tasks[a].sizes[measure], tasks[b].sizes[measure]) }
		if places = append(places, slices.MaxFunc(all, bySize)); endedWell != nil && len(endedWell) < len(all) {
			places = append(places, slices.MaxFunc(endedWell, bySize))
		}
	}
	slices.Sort(places)
	return slices.Compact(places)
}

// withheld explains why there is no smaller request, if the successful tasks alone would have got one.
func (p *plan) withheld(succeeded *plan) []schema.Advice {
	endedBadly := func(t Task) bool { return !t.endedWell }
	if succeeded.jobs == nil || !slices.ContainsFunc(p.tasks, endedBadly) || p.found(codeOOM) || slices.ContainsFunc(p.findings, isSmaller) {
		return nil
	}
	succeeded.tasks = slices.DeleteFunc(slices.Clone(p.tasks), endedBadly)
	if succeeded.run(); !slices.ContainsFunc(succeeded.findings, isSmaller) {
		return nil
	}
	return []schema.Advice{{
		Code:     codeArray,
		Message:  "The tasks that ended well had more than they needed. " + noSmaller(cmp.Or(p.arrayReason, "a task that failed was the largest")),
		Evidence: fmt.Sprintf("%d of %d tasks ended well", len(succeeded.tasks), len(p.tasks)),
	}}
}
