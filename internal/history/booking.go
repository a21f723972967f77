package history

import (
	"cmp"
	"math"
	"slices"

	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

// findBooking makes up for a merged summary of logger-rs's, which has none. Its
// node summaries do, and so do its logs, which only a cost is worth reading for.
func (r Reader) findBooking(job *Job) {
	found, err := job.Entry.Open()
	if err != nil {
		return
	}
	m, _ := summary.FromSummaries(found.FS(), found.Manifest) // what cannot be read is not needed
	if len(m.Attempts) == 0 && r.Settings.Rates != nil {
		m, _ = summary.NewReader(found.FS(), r.Settings.Reading).Read(found.Manifest)
	}
	if len(m.Attempts) > 0 && isPlausible(&m) && m.SamplesTotal == job.SamplesTotal && math.Abs(m.CPUCoreSeconds-job.CPUCoreSeconds) < 0.01 {
		job.Merged = &m
	}
}

// complete gives a summary whose attempts are absent or bare, as another
// writer's are, what rows and costs go by. It has that from the job's own keys.
func complete(m *schema.Merged) {
	if slices.ContainsFunc(m.Attempts, func(a schema.Attempt) bool { return a.SUInputs.WalltimeSource != "" }) {
		return
	}
	if m.CPUCoreSeconds = cmp.Or(m.CPUCoreSeconds, m.CPUCoreHours*3600); m.CPUCoreSeconds > 0 {
		m.NumNodesReporting = cmp.Or(m.NumNodesReporting, len(m.PerNode), max(nodesOf(m)-len(m.NodesMissing), 1))
	}
	if m.NumNodesReporting == 0 {
		return
	}
	implyScopes(&m.Scopes, m.MemPeakBytesMaxNode)
	for i := range m.PerNode {
		implyScopes(&m.PerNode[i].Scopes, m.PerNode[i].MemPeakBytes)
	}
	if m.SUInputs == nil {
		m.SUInputs = inputsByCpusets(m)
	}
	inputs := m.SUInputs
	inputs.Queue, m.DurationSec = cmp.Or(inputs.Queue, m.Queue), cmp.Or(m.DurationSec, inputs.WalltimeUsedSec)
	m.Attempts = []schema.Attempt{{
		Hosts: make([]string, m.NumNodesReporting), SUInputs: *inputs,
		Span: schema.Span{DurationSec: m.DurationSec, CPUCoreSeconds: m.CPUCoreSeconds},
	}}
	if inputs.NCPUs == nil {
		return
	}
	cpus := float64(*inputs.NCPUs)
	m.ReservedCoreHours = cmp.Or(m.ReservedCoreHours, new(cpus*inputs.WalltimeUsedSec/3600))
	if booked := cpus / float64(bookedNodes(m)) * nodeSeconds(m); booked >= 0.001 {
		m.CPUBookingUsedPct = cmp.Or(m.CPUBookingUsedPct, new(100*m.CPUCoreSeconds/booked))
	}
}

func implyScopes(s *schema.Scopes, memPeakBytes uint64) {
	if s.CPUScope = cmp.Or(s.CPUScope, schema.ScopeJob); memPeakBytes > 0 {
		s.MemScope = cmp.Or(s.MemScope, schema.ScopeJob)
	}
}

// inputsByCpusets lets the CPUs that the nodes might use stand for those booked.
func inputsByCpusets(m *schema.Merged) *schema.SUInputs {
	inputs := &schema.SUInputs{WalltimeUsedSec: m.DurationSec, WalltimeSource: "measured"}
	if m.TotalCPUs > 0 {
		inputs.NCPUs, inputs.NCPUsSource = new(m.TotalCPUs*(m.NumNodesReporting+len(m.NodesMissing))/m.NumNodesReporting), "cpusets"
	}
	return inputs
}

// nodeSeconds is the time measured, added up over nodes.
func nodeSeconds(m *schema.Merged) (seconds float64) {
	if len(m.Attempts) == 1 {
		for i := range m.PerNode {
			seconds += m.PerNode[i].DurationSec
		}
	}
	return cmp.Or(seconds, m.DurationSec*float64(m.NumNodesReporting))
}

// bookedNodes are those that the reserved core-hours are of. Without a booking, they are the ones that a manifest lists.
func bookedNodes(m *schema.Merged) int {
	if m.SUInputs != nil && m.SUInputs.NCPUsSource == "cpusets" {
		return m.NumNodesReporting + len(m.NodesMissing)
	}
	return nodesOf(m)
}

// CoversBooking reports whether every node that reserved core-hours are counted for has reported.
func CoversBooking(m *schema.Merged) bool { return m.NumNodesReporting >= bookedNodes(m) }

func nodesOf(m *schema.Merged) int {
	if m.NumNodesAllocated == nil {
		return m.NumNodesReporting
	}
	return max(*m.NumNodesAllocated, m.NumNodesReporting)
}
