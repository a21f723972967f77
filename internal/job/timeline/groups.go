package timeline

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/schema"
)

// A Group is a step or a stage, or all those of one name.
type Group struct {
	Name string
	// Nodes is the most that one of them had.
	Count, Nodes int
	Start, End   float64
	// DurationSec, the CPU time and the bytes are sums. MemoryBytes is the highest peak on a node.
	DurationSec                        float64
	CPUCoreSeconds                     *float64
	MemoryBytes, ReadBytes, WriteBytes *uint64

	gpuSec, gpuBusySec float64
}

// Cores returns the mean number of cores that one of them kept busy, or nil.
func (g Group) Cores() *float64 {
	if g.CPUCoreSeconds == nil || g.DurationSec <= 0 {
		return nil
	}
	return new(*g.CPUCoreSeconds / g.DurationSec)
}

// GPUBusyPct returns how busy the GPUs were, or nil.
func (g Group) GPUBusyPct() *float64 {
	if g.gpuSec <= 0 {
		return nil
	}
	return new(100 * g.gpuBusySec / g.gpuSec)
}

// Stages returns a Group for each entry of m's stages.
func Stages(m *schema.Merged) (groups []Group) {
	for _, s := range m.Stages {
		g := Group{
			Name: s.Name, Count: s.Count, Nodes: s.Nodes, Start: s.Start, End: s.End, DurationSec: s.DurationSec, CPUCoreSeconds: s.CPUCoreSeconds,
			MemoryBytes: cmp.Or(s.MemWorkingPeakBytesMaxNode, s.MemPeakBytesMaxNode),
			ReadBytes:   cmp.Or(s.IOReadSyscallBytes, s.IOReadBytes), WriteBytes: cmp.Or(s.IOWriteSyscallBytes, s.IOWriteBytes),
		}
		if s.GPUUtilPctAvg != nil {
			g.gpuSec = opt.Value(s.GPUMeasuredSec)
			g.gpuBusySec = g.gpuSec * *s.GPUUtilPctAvg / 100
		}
		groups = append(groups, g)
	}
	return groups
}

// Steps returns a Group for each entry of m's steps.
func Steps(m *schema.Merged) (groups []Group) {
	for _, s := range m.Steps {
		groups = append(groups, Group{
			Name: s.Name, Count: s.Count, Nodes: s.Nodes, Start: s.Start, End: s.End, DurationSec: s.DurationSec,
			CPUCoreSeconds: s.CPUCoreSeconds, MemoryBytes: s.MemWorkingPeakBytesMaxNode,
		})
	}
	return groups
}

// ByName adds up the groups of each name, in the order in which the names first appear.
func ByName(groups []Group) (sums []Group) {
	for _, g := range groups {
		i := slices.IndexFunc(sums, func(sum Group) bool { return sum.Name == g.Name })
		if i < 0 {
			sums = append(sums, g)
			continue
		}
		sum := &sums[i]
		sum.Count, sum.Nodes, sum.Start, sum.End = sum.Count+g.Count, max(sum.Nodes, g.Nodes), min(sum.Start, g.Start), max(sum.End, g.End)
		sum.DurationSec, sum.gpuSec, sum.gpuBusySec = sum.DurationSec+g.DurationSec, sum.gpuSec+g.gpuSec, sum.gpuBusySec+g.gpuBusySec
		sum.CPUCoreSeconds, sum.ReadBytes, sum.WriteBytes = opt.Sum(sum.CPUCoreSeconds, g.CPUCoreSeconds), opt.Sum(sum.ReadBytes, g.ReadBytes), opt.Sum(sum.WriteBytes, g.WriteBytes)
		if opt.Value(g.MemoryBytes) > opt.Value(sum.MemoryBytes) {
			sum.MemoryBytes = g.MemoryBytes
		}
	}
	return sums
}

// IsWorthTelling reports whether seconds is enough of m's CPU time to be shown.
func IsWorthTelling(m *schema.Merged, seconds float64) bool {
	return seconds >= max(0.02*m.CPUCoreSeconds, 0.1)
}

// UnseenSteps says what m's steps leave out, or returns "" if that is little.
func UnseenSteps(m *schema.Merged) string {
	if !IsWorthTelling(m, opt.Value(m.UnseenStepsCPUSec)) {
		return ""
	}
	return "Steps too short to be seen used " + human.CoreTime(*m.UnseenStepsCPUSec) + "."
}
