package summary

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobmon/jobmon/schema"
)

func merge(m schema.Manifest, nodes []*node) schema.Merged {
	slices.SortStableFunc(nodes, func(a, b *node) int {
		return cmp.Or(a.entry.NodeRank-b.entry.NodeRank, cmp.Compare(a.entry.Hostname, b.entry.Hostname))
	})
	job := schema.Merged{
		Event: schema.EventMerged, Schema: schema.MergedVersion, Exit: schema.ExitOf(nil), BookedWalltime: "00:00:00",
		NodesMissing: []string{}, NodesPartial: []string{}, Attempts: []schema.Attempt{}, PerNode: []schema.MergedNode{},
		Notes: schema.MergedNotes{
			Totals:       "Usage adds up over nodes, segments and attempts. Size, node coverage and exit are the last attempt's.",
			Peaks:        "*_max_node and *_sum_of_nodes bound the job's peak. The peak itself needs the logs: see merged_from.",
			MissingNodes: "A missing node is in no total. A partial one counts up to its last sample.",
		},
	}
	attempts := gatherAttempts(m, nodes)
	last := attempts[len(attempts)-1]
	identify(&job, m, last)
	cover(&job, m, nodes, last)
	addUsage(&job, nodes)
	addDetail(&job, nodes)
	addSources(&job, last)
	addAttempts(&job, attempts)
	span(&job, m, nodes)
	return job
}

// identify prefers what the manifest says: a node may not have heard from the scheduler.
func identify(job *schema.Merged, m schema.Manifest, last *attempt) {
	job.Identity, job.Lineage = m.Identity, m.Lineage
	known := func(field *string, value string) {
		if *field == "" || *field == schema.Unknown {
			*field = cmp.Or(value, schema.Unknown)
		}
	}
	fill := func(id schema.Identity) {
		known(&job.UserID, id.UserID)
		known(&job.Queue, id.Queue)
		known(&job.JobName, id.JobName)
		known(&job.Project, id.Project)
	}
	for _, part := range last.parts {
		s := part.node.summary
		fill(s.Identity)
		job.Lineage = cmp.Or(job.Lineage, s.Lineage)
		if job.BookedWalltimeSec == 0 && s.BookedWalltimeSec > 0 {
			job.BookedWalltime, job.BookedWalltimeSec = s.BookedWalltime, s.BookedWalltimeSec
		}
	}
	fill(schema.Identity{})
}

// cover says which of the last attempt's nodes reported.
func cover(job *schema.Merged, m schema.Manifest, nodes []*node, last *attempt) {
	allocated := max(m.NodesExpected, len(m.Files))
	reported := map[*node]bool{}
	for _, part := range last.parts {
		s := part.node.summary
		reported[part.node] = true
		allocated = max(allocated, valueOr(s.NumNodesAllocated, 0))
		job.TotalCPUs += part.CPUs
		job.PerNode = append(job.PerNode, lineOf(part))
		if s.Partial {
			job.NodesPartial = append(job.NodesPartial, part.node.hostname())
		}
	}
	for _, n := range nodes {
		if n.current && !reported[n] {
			job.NodesMissing = append(job.NodesMissing, n.entry.Hostname)
		}
	}
	job.NumNodesReporting, job.NumNodesAllocated = len(last.parts), &allocated
	last.missing = max(len(job.NodesMissing), m.NodesExpected-len(last.parts))
}

func (n *node) hostname() string { return cmp.Or(n.summary.Hostname, n.entry.Hostname) }

func lineOf(p part) schema.MergedNode {
	s := p.node.summary
	line := schema.MergedNode{
		Hostname: p.node.hostname(), NodeRank: cmp.Or(s.NodeRank, &p.node.entry.NodeRank),
		DurationSec: s.DurationSec, Samples: s.Samples, CPUs: p.CPUs, Scopes: s.Scopes,
		CPUCoreSeconds: s.CPUCoreSeconds, CPUPctSumPeak: s.CPUPctSumPeak, CPUEfficiencyPctAvg: s.CPUEfficiencyPctAvg,
		MemPeakBytes: memoryPeak(s), MemWorkingPeakBytes: s.MemWorkingPeakBytes, OOMKills: s.OOMKills,
		BookedCPUs: p.BookedCPUs, Tasks: s.TasksPerNode, NodeFigures: s.NodeFigures, ExitStatus: s.ExitStatus, Partial: s.Partial,
	}
	if s.BookedMemIsPerNode && s.BookedMemBytes > 0 {
		line.MemLimitBytes = &s.BookedMemBytes
	}
	return line
}

func addUsage(job *schema.Merged, nodes []*node) {
	for _, n := range nodes {
		s := n.summary
		if s == nil {
			continue
		}
		addTotals(&job.Totals, &s.Totals)
		job.SamplesTotal += s.Samples
		job.LinesSkipped += s.LinesSkipped
		job.CPUScope, job.MemScope = commonScope(job.CPUScope, s.CPUScope), commonScope(job.MemScope, s.MemScope)

		job.CPUPctSumPeakMaxNode = max(job.CPUPctSumPeakMaxNode, s.CPUPctSumPeak)
		job.CPUPctSumPeakSumOfNodes = round(job.CPUPctSumPeakSumOfNodes+s.CPUPctSumPeak, 6)
		job.MemPeakBytesMaxNode = max(job.MemPeakBytesMaxNode, memoryPeak(s))
		job.MemPeakBytesSumOfNodes += memoryPeak(s)
		raise(&job.MemWorkingPeakBytesMaxNode, s.MemWorkingPeakBytes)
		if s.CgroupSwapPeakBytes != nil || s.SwapBytesPeak > 0 {
			raise(&job.SwapPeakBytesMaxNode, &s.SwapBytesPeak)
		}
		job.NProcsPeakMaxNode = max(job.NProcsPeakMaxNode, s.NProcsPeak)
		job.NThreadsPeakMaxNode = max(job.NThreadsPeakMaxNode, s.NThreadsPeak)
	}
}

func commonScope(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	return "mixed"
}

// span compares times as times: as text, they misorder across a change of offset.
func span(job *schema.Merged, m schema.Manifest, nodes []*node) {
	var first, last time.Time
	for _, n := range nodes {
		if n.summary == nil {
			continue
		}
		start, _ := time.Parse(schema.TimeLayout, n.summary.TStart)
		end, _ := time.Parse(schema.TimeLayout, n.summary.TEnd)
		if first.IsZero() || start.Before(first) {
			first = start
		}
		if end.After(last) {
			last = end
		}
	}
	if first.IsZero() {
		first, _ = time.Parse(schema.TimeLayout, m.Created)
		last = first
	}
	job.TStart, job.TEnd = first.Format(schema.TimeLayout), last.Format(schema.TimeLayout)
}
