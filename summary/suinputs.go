package summary

import (
	"math"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/jobid"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// measured marks a walltime that runs from the first sample, not the job's start.
const measured = "measured"

// suInputs says what was booked and for how long. It takes the nodes' word
// only for what the scheduler did not tell.
func (a *attempt) suInputs(queue string, span schema.Span) schema.SUInputs {
	booking := opt.Value(a.booking)
	inputs := schema.SUInputs{
		Queue: queue, NCPUs: booking.NCPUs, MemBytes: booking.MemBytes, NGPUs: booking.NGPUs,
		NCPUsSource: "booking", WalltimeSource: measured,
	}
	began := span.Start
	// The first release could copy the booking of an earlier job with the same id.
	if booking.JobStart != nil && !jobid.NewRun(schema.Identity{}, schema.Lineage{}, a.booking, *booking.JobStart).IsOverBy(began) {
		began, inputs.WalltimeSource = min(*booking.JobStart, began), schema.SourceScheduler
	}
	inputs.WalltimeUsedSec = metric.Round(max(span.End-began, span.DurationSec), 3)
	if sec := a.schedulerWalltime(); sec > 0 {
		inputs.WalltimeUsedSec, inputs.WalltimeSource = sec, schema.SourceScheduler
	}
	if booking.Exclusive && booking.NCPUs != nil {
		if held := int(a.overAllNodes(a.bookedCPUs)); held > *booking.NCPUs {
			inputs.NCPUs, inputs.NCPUsSource = &held, "whole-nodes"
		}
	}

	if inputs.NCPUs == nil {
		inputs.NCPUsSource = ""
		if cpus := int(a.overAllNodes(func(p part) float64 { return float64(p.CPUs) })); cpus > 0 {
			inputs.NCPUs, inputs.NCPUsSource = &cpus, "cpusets"
		}
	}
	if inputs.MemBytes == nil {
		if bytes := a.nodesMemory(); bytes > 0 {
			inputs.MemBytes = &bytes
		}
	}
	return inputs
}

// schedulerWalltime is 0 if no node was told it. A site's logger starts before the scheduler's clock, and ends after it.
func (a *attempt) schedulerWalltime() (sec float64) {
	for _, p := range a.parts {
		sec = max(sec, float64(p.SchedulerWalltimeSec))
	}
	return sec
}

// overAllNodes takes a missing node to be like the others: it was booked too.
func (a *attempt) overAllNodes(share func(part) float64) float64 {
	var sum float64
	for _, p := range a.parts {
		sum += share(p)
	}
	return math.Round(sum * float64(len(a.parts)+a.missing) / float64(len(a.parts)))
}

// nodesMemory adds limits up only if each node has its own. A limit that is
// not a node's own is the whole job's already.
func (a *attempt) nodesMemory() uint64 {
	for _, p := range a.parts {
		if !p.node.memIsPerNode {
			return p.node.bookedMemBytes
		}
	}
	return uint64(a.overAllNodes(func(p part) float64 { return float64(p.node.bookedMemBytes) }))
}

// bookedCPUs is a node's share of the booking.
func (a *attempt) bookedCPUs(p part) float64 {
	switch {
	case p.BookedCPUs != nil:
		return float64(*p.BookedCPUs)
	case a.booking != nil && a.booking.NCPUs != nil:
		nodes := max(p.node.nodesAllocated, len(a.parts)+a.missing)
		return float64(*a.booking.NCPUs) / float64(nodes)
	}
	return float64(p.CPUs)
}
