package summary

import (
	"cmp"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/energy"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// merger adds up a job's nodes one at a time, and keeps little more of each than its line in per_node.
type merger struct {
	schema.Merged
	manifest    schema.Manifest
	attempts    map[int]*attempt
	programs    programs
	profile     profileFold
	phases      phaseMerger
	stages      stageMerger
	steps       stepList
	first, last time.Time
	began       time.Time // when reading began
}

func newMerger(m schema.Manifest) *merger {
	return &merger{manifest: m, began: time.Now(), attempts: map[int]*attempt{},
		Event: schema.EventMerged, Schema: schema.MergedVersion, Identity: m.Identity,
		Exit: schema.ExitOf(nil), BookedWalltime: "00:00:00",
		NodesMissing: []string{}, NodesPartial: []string{}, Attempts: []schema.Attempt{},
		Notes: schema.MergedNotes{
			Totals:       "Usage adds up over nodes, segments and attempts. Size, node coverage and exit are the last attempt's.",
			Peaks:        "*_max_node and *_sum_of_nodes bound the job's peak. The peak itself needs the logs: see merged_from.",
			MissingNodes: "A missing node is in no total. A partial one counts up to its last sample.",
		}}
}

// add takes a node's summary from it, if it has one.
func (job *merger) add(n *node) {
	s := n.summary
	if s == nil {
		return
	}
	n.report, n.summary = reportOf(n), nil
	if s.Partial {
		n.report.line.LastSeen, n.report.line.IntervalSec = s.Attempts[len(s.Attempts)-1].End, s.IntervalSec
	}
	for _, seen := range s.Attempts {
		job.attempt(seen.Attempt).add(part{n.report, seen}, s)
	}
	if climb := opt.Copy(s.MemoryGrowth); climb != nil && n.current {
		climb.Hostname = n.report.line.Hostname
		job.MemoryGrowth = moreUrgent(job.MemoryGrowth, climb)
	}
	job.addUsage(s)
	job.addDetail(&s.Detail, n.report.line.Hostname)

	// As text, times misorder across a change of offset.
	start, _ := time.Parse(schema.TimeLayout, s.TStart)
	end, _ := time.Parse(schema.TimeLayout, s.TEnd)
	if job.first.IsZero() || start.Before(job.first) {
		job.first = start
	}
	if end.After(job.last) {
		job.last = end
	}
}

// finish is given every node, reporting or not.
func (job *merger) finish(nodes []*node) schema.Merged {
	attempts := job.orderAttempts()
	last := attempts[len(attempts)-1]
	job.identify(last)
	job.cover(nodes, last)
	job.Phases, job.Stages = job.phases.result(), job.stages.result()
	job.programs.fill(&job.Detail, job.Scopes, job.CPUCoreSeconds)
	job.steps.fill(&job.Detail)
	job.Sources = last.sources
	sorting.Stable(job.Sources, func(a, b schema.SourceCoverage) int { return cmp.Compare(a.Name, b.Name) })
	addAttempts(&job.Merged, attempts)
	job.profile.fill(&job.Detail)
	job.CPUWorkPct, job.Notes.Waiting = cpuWorkPct(&job.Merged), waitingNote(&job.Merged)
	if job.first.IsZero() {
		job.first, _ = time.Parse(schema.TimeLayout, job.manifest.Created)
		job.last = job.first
	}
	job.TStart, job.TEnd = job.first.Format(schema.TimeLayout), job.last.Format(schema.TimeLayout)
	energy.Fill(&job.Merged, energy.Rates{})
	job.Outcome = outcome.Of(&job.Merged, job.began)
	return job.Merged
}

// identify prefers what the manifest says: a node may not have heard from the scheduler.
func (job *merger) identify(last *attempt) {
	fillIdentity(&job.Identity, last.identity)
	job.Lineage = cmp.Or(job.manifest.Lineage, last.lineage)
	if last.limit.BookedWalltimeSec > 0 {
		job.BookedWalltime, job.BookedWalltimeSec = last.limit.BookedWalltime, last.limit.BookedWalltimeSec
	} else if sec := opt.Value(opt.Value(last.booking).WalltimeSec); sec > 0 { // the scheduler answered late
		job.BookedWalltime, job.BookedWalltimeSec = human.Clock(sec), sec
	}
}

func fillIdentity(id *schema.Identity, from schema.Identity) {
	fill := func(field *string, value string) {
		if *field == "" || *field == schema.Unknown {
			*field = cmp.Or(value, schema.Unknown)
		}
	}
	fill(&id.UserID, from.UserID)
	fill(&id.Queue, from.Queue)
	fill(&id.JobName, from.JobName)
	fill(&id.Project, from.Project)
}

// cover says which of the last attempt's nodes reported.
func (job *merger) cover(nodes []*node, last *attempt) {
	allocated := max(job.manifest.NodesExpected, len(job.manifest.Files))
	reported := map[*report]bool{}
	job.PerNode = make([]schema.MergedNode, len(last.parts))
	for i, p := range last.parts {
		reported[p.node] = true
		allocated = max(allocated, p.node.nodesAllocated)
		job.TotalCPUs += p.CPUs
		job.PerNode[i] = p.node.line
		job.PerNode[i].CPUs, job.PerNode[i].BookedCPUs = p.CPUs, p.BookedCPUs
		if p.node.line.Partial {
			job.NodesPartial = append(job.NodesPartial, p.node.line.Hostname)
		}
	}
	for _, n := range nodes {
		if n.current && !reported[n.report] {
			job.NodesMissing = append(job.NodesMissing, n.entry.Hostname)
		}
	}
	job.NumNodesReporting, job.NumNodesAllocated = len(last.parts), &allocated
	last.missing = max(len(job.NodesMissing), job.manifest.NodesExpected-len(last.parts))
}

func (job *merger) addUsage(s *schema.NodeSummary) {
	addTotals(&job.Totals, &s.Totals)
	job.SamplesTotal += s.Samples
	job.LinesSkipped += s.LinesSkipped
	job.CPUScope, job.MemScope = commonScope(job.CPUScope, s.CPUScope), commonScope(job.MemScope, s.MemScope)

	job.CPUPctSumPeakMaxNode = max(job.CPUPctSumPeakMaxNode, s.CPUPctSumPeak)
	job.CPUPctSumPeakSumOfNodes = metric.Round(job.CPUPctSumPeakSumOfNodes+s.CPUPctSumPeak, 6)
	job.MemPeakBytesMaxNode = max(job.MemPeakBytesMaxNode, memoryPeak(s))
	job.MemPeakBytesSumOfNodes += memoryPeak(s)
	raise(&job.MemWorkingPeakBytesMaxNode, s.MemWorkingPeakBytes)
	if s.CgroupSwapPeakBytes != nil || s.SwapBytesPeak > 0 {
		raise(&job.SwapPeakBytesMaxNode, new(s.SwapBytesPeak))
	}
	job.NProcsPeakMaxNode = max(job.NProcsPeakMaxNode, s.NProcsPeak)
	job.NThreadsPeakMaxNode = max(job.NThreadsPeakMaxNode, s.NThreadsPeak)
}

func commonScope(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return "mixed"
}
