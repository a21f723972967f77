package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/schema"
)

// describe says in a node's summary what was measured, and how.
func (s *segment) describe(n *schema.NodeSummary) {
	cpu, _ := s.source(schema.SourceCPU)
	memory, _ := s.source(schema.SourceMemory)
	cores, _ := s.source(schema.SourceCores)
	n.Mode, n.CPUAcctPath = "cgroup", cpu.Path
	n.CgroupVersion = cmp.Or(cpu.CgroupVersion, memory.CgroupVersion, s.Start.CgroupVersion, "none")
	n.Sources = sorting.Collect(slices.Values(s.sources), func(a, b schema.Source) int { return strings.Compare(a.Name, b.Name) })
	n.CPUScope, n.MemScope = s.scopeOf(schema.SourceCPU), s.scopeOf(schema.SourceMemory)
	if n.Samples == 0 && n.CPUCoreSeconds == 0 {
		n.Scopes = schema.Scopes{}
	}
	if n.ProcSource = "process-tree"; s.scopeOf(schema.SourceProcesses) == schema.ScopeJob {
		n.ProcSource = "cgroup.procs"
	}
	if cpuset, _ := s.source(schema.SourceCpuset); cpuset.Path != "" {
		n.CpusetPathUsed = &cpuset.Path
	}
	n.Notes = schema.NodeNotes{
		Method:            methodNote(n.CPUScope),
		CPUPctSum:         "100 for each busy CPU.",
		SystemPerCPUPct:   "The job's use of each CPU; empty if not measured.",
		CpusetAlignment:   "Per-CPU arrays are indexed by the node's CPU id; allowed_cpus lists the job's.",
		Memory:            "Request memory from mem_working_peak_bytes: the cgroup's values include page cache.",
		NodeScopedMetrics: "The net_*, node_*, ib_*, lustre_* and nfs_* values, CPU energy and temperature cover the whole node.",
	}
	if cores.Scope == schema.ScopeCpuset {
		n.Notes.SystemPerCPUPct = "From /proc/stat, for the job's cpuset: whatever else ran on those CPUs is included."
	}
}

func (s *segment) scopeOf(name string) string {
	source, said := s.source(name)
	switch {
	case !said:
		return impliedScope(s.Start.CgroupVersion)
	case source.Status == schema.StatusOK:
		return source.Scope
	}
	return ""
}

// impliedScope is for logger-rs, which does not name its scope.
func impliedScope(cgroupVersion string) string {
	if cgroupVersion == "none" {
		return schema.ScopeProcessTree
	}
	return schema.ScopeJob
}

func methodNote(scope string) string {
	switch scope {
	case schema.ScopeJob:
		return "CPU time is the rise in the counter of the job's cgroup."
	case schema.ScopeProcessTree:
		return "The job has no CPU cgroup here. CPU time is that of its processes and of the children that they reaped."
	}
	return "CPU time was not measured; see sources."
}
