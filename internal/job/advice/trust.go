package advice

import (
	"fmt"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

const (
	// With less than either, a job's means are noise.
	minSamples     = 10
	minDurationSec = 10
	// Below this, a smaller request comes with a caution.
	briefSec = 300
	// A smaller request needs this share of the job's time measured, but for a logger's start.
	minMeasuredShare = 0.75
	startingSec      = 10
	// A longer pause than this share of the time spoils every mean.
	maxPausedShare = 0.1
)

// longEnough is true if a job's means are more than noise.
func (j *job) longEnough() bool {
	longest := highest(j.nodes, func(n *node) float64 { return n.DurationSec })
	return longest.DurationSec >= minDurationSec && longest.Samples >= minSamples
}

// observed is true if enough of the job was measured to judge how it used its resources.
// A stall at the end spoils every mean.
func (j *job) observed() bool {
	var seconds float64
	for _, n := range j.nodes {
		seconds += n.DurationSec
	}
	return j.longEnough() && seconds >= float64(j.booked.nodes)*(j.elapsed-startingSec)/2 && 2*len(j.nodes) >= j.booked.nodes &&
		j.Stall == nil && j.outside == nil && j.pausedSec() <= maxPausedShare*seconds
}

// pausedSec is the time without samples, summed over nodes. The job may have been suspended then.
func (j *job) pausedSec() (seconds float64) {
	for _, w := range j.Warnings {
		if w.Kind == schema.WarningSilent && !slices.Contains(j.NodesPartial, w.Hostname) {
			seconds += w.End - w.Start
		}
	}
	return seconds
}

// cpuObserved is observed, for the rules on CPU time. That of a starved job says nothing of its code.
func (j *job) cpuObserved() bool {
	return j.observed() && j.starved == nil && !slices.ContainsFunc(j.nodes, func(n *node) bool { return n.CPUScope == "" })
}

func (j *job) failed() bool { return outcome.SeverityOf(j.Outcome) == outcome.Bad }

// killed is also true of a job that a signal ended, or that stops near its time limit with no status.
func (j *job) killed() bool {
	status := opt.Value(j.ExitStatus)
	return status > 128 || status < 0 || j.killedForMemory() || j.timedOut() || j.Outcome == schema.OutcomeCancelled ||
		j.ExitStatus == nil && j.nearTimeLimit()
}

// cutShort says why a job may not have reached its peak; "" if it ran to its own end.
func (j *job) cutShort() string {
	switch {
	case j.Stall != nil:
		return "stalled"
	case j.killed():
		return "was killed"
	case len(j.NodesPartial) > 0:
		return "is still running, or was killed"
	case len(j.nodes) < j.booked.nodes:
		return "has a node that was not measured"
	}
	return ""
}

// partlyMeasured is true if much of some node's time passed unseen.
func (j *job) partlyMeasured() bool {
	share := minMeasuredShare
	if metric.WasAttached(j.Merged) { // it was already at work, and may have had its peak
		share = 1
	}
	return slices.ContainsFunc(j.nodes, func(n *node) bool { return n.DurationSec < min(share*j.elapsed, j.elapsed-startingSec) })
}

// whyNoSmaller says why j does not justify a smaller request. It returns "" if it does.
func (p *plan) whyNoSmaller(j *job) string {
	switch {
	case p.loneTask:
		return "the array's other tasks may need more"
	case p.arrayReason != "":
		return p.arrayReason
	case j.cutShort() != "":
		return "the job " + j.cutShort()
	case j.failed():
		return "the job failed"
	case j.outside != nil:
		return "work ran outside the job"
	case !j.observed() || j.partlyMeasured():
		return "too little of the job was measured"
	}
	return ""
}

// whyNoSmallerArray says why the largest task may not have been measured. A few tasks that failed by
// themselves are not such a reason, unless one of them is the largest.
func whyNoSmallerArray(tasks []Task) string {
	someHaveMemory := slices.ContainsFunc(tasks, func(t Task) bool { return t.hasMemory })
	someHaveCPU := slices.ContainsFunc(tasks, func(t Task) bool { return t.hasCPU })
	failed := 0
	for _, t := range tasks {
		switch a, b := t.booked, tasks[0].booked; {
		case t.cutShort != "":
			return fmt.Sprintf("task %d %s", t.index, t.cutShort)
		case t.unseen || t.hasMemory != someHaveMemory || t.hasCPU != someHaveCPU:
			return fmt.Sprintf("too little of task %d was measured", t.index)
		case a.nodes != b.nodes || a.cpus != b.cpus || a.memBytes != b.memBytes:
			return "the tasks did not all have the same booking"
		case t.hasFailed:
			failed++
		}
	}
	if 2*failed > len(tasks) {
		return "most tasks failed"
	}
	return ""
}

func noSmaller(why string) string { return "No smaller request is given, because " + why + "." }
