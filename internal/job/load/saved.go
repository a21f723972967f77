package load

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/schema"
)

// IsPlausible keeps one damaged summary from spoiling every sum that it would enter.
func IsPlausible(m *schema.Merged) bool {
	const mostNodes, mostOfABooking = 100_000, 1 << 31
	within := func(n *int, most int) bool { return n == nil || *n >= 0 && *n <= most }
	ok := m.JobID != "" && within(&m.NumNodesReporting, mostNodes) && within(m.NumNodesAllocated, mostNodes) && within(&m.TotalCPUs, mostOfABooking)
	check := func(x *float64) { ok = ok && (x == nil || *x >= 0 && *x < 1e15) }
	for _, x := range []*float64{&m.DurationSec, &m.CPUCoreSeconds, &m.CPUCoreHours, m.ReservedCoreHours, m.NodeEnergyJoules, m.NodeAccelEnergyJoules, m.CPUEnergyJoules} {
		check(x)
	}
	checkInputs := func(in *schema.SUInputs) {
		check(&in.WalltimeUsedSec)
		ok = ok && within(in.NCPUs, mostOfABooking) && within(in.NGPUs, mostOfABooking)
	}
	if m.SUInputs != nil {
		checkInputs(m.SUInputs)
	}
	for i := range m.Attempts {
		checkInputs(&m.Attempts[i].SUInputs)
	}
	for i := range m.GPUs {
		check(&m.GPUs[i].MeasuredSec)
		check(m.GPUs[i].UtilPctAvg)
		check(m.GPUs[i].EnergyJoules)
		check(m.GPUs[i].PowerWattsAvg)
	}
	for i := range m.PerNode {
		check(m.PerNode[i].NodeEnergyJoules)
		check(m.PerNode[i].CPUEnergyJoules)
	}
	return ok
}

// Complete gives a summary whose attempts are absent or bare, as another
// writer's are, what rows and costs go by. It has that from the job's own keys.
func Complete(m *schema.Merged) {
	if slices.ContainsFunc(m.Attempts, func(a schema.Attempt) bool { return a.SUInputs.WalltimeSource != "" }) {
		return
	}
	if m.CPUCoreSeconds = cmp.Or(m.CPUCoreSeconds, m.CPUCoreHours*3600); m.CPUCoreSeconds > 0 {
		m.NumNodesReporting = cmp.Or(m.NumNodesReporting, len(m.PerNode), max(NodesOf(m)-len(m.NodesMissing), 1))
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
		DurationSec: m.DurationSec, CPUCoreSeconds: m.CPUCoreSeconds,
	}}
	if inputs.NCPUs == nil {
		return
	}
	cpus := float64(*inputs.NCPUs)
	m.ReservedCoreHours = cmp.Or(m.ReservedCoreHours, new(cpus*inputs.WalltimeUsedSec/3600))
	if booked := cpus / float64(BookedNodes(m)) * NodeSeconds(m); booked >= 0.001 {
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

// NodeSeconds is the time measured, added up over nodes.
func NodeSeconds(m *schema.Merged) (seconds float64) {
	if len(m.Attempts) == 1 {
		for i := range m.PerNode {
			seconds += m.PerNode[i].DurationSec
		}
	}
	return cmp.Or(seconds, m.DurationSec*float64(m.NumNodesReporting))
}

// BookedNodes are those that the reserved core-hours are of. Without a booking, they are the ones that a manifest lists.
func BookedNodes(m *schema.Merged) int {
	if m.SUInputs != nil && m.SUInputs.NCPUsSource == "cpusets" {
		return m.NumNodesReporting + len(m.NodesMissing)
	}
	return NodesOf(m)
}

// NodesOf counts the nodes that a job had, reporting or not.
func NodesOf(m *schema.Merged) int {
	if m.NumNodesAllocated == nil {
		return m.NumNodesReporting
	}
	return max(*m.NumNodesAllocated, m.NumNodesReporting)
}

// priceSaved is Price for a summary that any writer may have saved, and is shown as it is.
func (s Settings) priceSaved(m *schema.Merged) {
	completed := *m
	if IsPlausible(m) {
		Complete(&completed)
	}
	s.Price(&completed)
	m.Cost, m.CostUnknown = completed.Cost, completed.CostUnknown
	m.Energy, m.EnergyNote, m.CO2eNote = completed.Energy, completed.EnergyNote, completed.CO2eNote
}

// MemoryPeak returns the fullest node's working peak; its total, with cache, where the log has no other.
func MemoryPeak(m *schema.Merged) (bytes *uint64, withCache bool) {
	if m.MemWorkingPeakBytesMaxNode != nil || m.MemScope == "" || m.MemPeakBytesMaxNode == 0 {
		return m.MemWorkingPeakBytesMaxNode, false
	}
	return &m.MemPeakBytesMaxNode, true
}
