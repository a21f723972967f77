package text

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

const notMeasured = "not measured"

// detail adds the whole job's totals, as text.
func (j *job) detail(p *Page) {
	if len(j.Attempts) == 0 {
		return
	}
	p.Section("Time", j.timing())
	p.Section("CPU", j.cpu()...)
	p.Section("Profile", j.profile()...)
	p.Section("Memory", j.memory()...)
	p.Section("GPU", j.gpu(j.GPUs)...)
	p.Section("Steady", j.steady()...)
	p.Section("I/O", j.storage()...)
	p.Section("Network", j.network())
	p.Section("Energy", j.energy()...)
	p.Section("Programs", j.programs()...)
	p.Section("Reserved", j.reserved())
	p.Section("Attempts", j.attempts()...)
	p.Section("Ends", j.ends()...)
	p.Section("Scope", scope(j.Scopes)...)
}

// energy gives the job's own, and then the counters that it comes from.
func (j *job) energy() []string {
	least := when(j.EnergyPartial, "at least ")
	counters := human.Join(", ", known("%s by whole nodes", j.NodeEnergyJoules, human.Energy),
		known("%s by GPUs", j.GPUEnergyJoules, human.Energy), known("%s by whole nodes' CPUs and DRAM", j.CPUEnergyJoules, human.Energy))
	return []string{
		known(least+"%s", j.EnergyKWh, human.KWh) + when(j.EnergyNote != "", ", "+j.EnergyNote),
		known(least+"%s", j.CO2eKg, human.CO2e) + when(j.CO2eNote != "", ": "+j.CO2eNote),
		when(j.NodeEnergyJoules != nil || j.CPUEnergyJoules != nil || counters != "" && j.EnergyKWh == nil, "counters: "+counters),
	}
}

func (j *job) timing() string {
	return when(j.DurationSec > 0, human.Join(", ", human.Seconds(j.DurationSec)+" measured", clock(j.TStart, j.TEnd)))
}

// clock formats two times in schema.TimeLayout. A date or offset that they share is written once.
func clock(start, end string) string {
	if len(start) != len(schema.TimeLayout) || len(end) != len(start) {
		return ""
	}
	formatValue := func(t string) string { return t[:10] + " " + t[11:19] + " " + t[19:] }
	switch {
	case start[19:] != end[19:]:
		return formatValue(start) + " to " + formatValue(end)
	case start[:10] != end[:10]:
		return formatValue(start)[:19] + " to " + formatValue(end)
	}
	return formatValue(start)[:19] + " to " + formatValue(end)[11:]
}

func (j *job) cpu() []string {
	if j.CPUScope == "" {
		return []string{notMeasured}
	}
	var threads *float64
	for _, n := range j.PerNode {
		if opt.Value(n.ThreadsPerCPUPeak) > opt.Value(threads) {
			threads = n.ThreadsPerCPUPeak
		}
	}
	work := cpukind.DescribeWork(&j.Merged)
	return []string{
		human.CoreTime(j.CPUCoreSeconds) + " used" + metric.ShareOfCPUs(j.Merged) + when(work != "", ", or "+work) + known("; peak %s busy", j.CPUPctSumPeak, busyCPUs),
		human.Join("; ",
			human.Join(", ", known("user %s", j.CPUUserSec, human.Seconds), known("system %s", j.CPUSystemSec, human.Seconds)),
			notable("throttled %s", j.CPUThrottledSec, human.Seconds), known("up to %s per CPU", threads, formatThreads)),
	}
}

func busyCPUs(pct float64) string { return human.Amount(pct/100, "CPU") }

func formatThreads(n float64) string { return human.Amount(n, "thread") }

func (j *job) memory() []string {
	if j.MemScope == "" {
		return []string{notMeasured}
	}
	fullest, together := when(j.severalNodes(), " on the fullest node"), when(j.severalNodes(), " on all nodes at once")
	peak := human.Bytes(j.MemPeakBytesMaxNode) + peakKind(j.Scopes) + fullest
	if j.MemPeakBytes != nil {
		peak = human.Bytes(*j.MemPeakBytes) + peakKind(j.Scopes) + together
	}
	return []string{
		notable("%s working peak"+fullest+j.limit(), j.MemWorkingPeakBytesMaxNode, human.Bytes), peak,
		notable("%s of swap"+fullest, j.SwapPeakBytesMaxNode, human.Bytes), j.oomKills(),
	}
}

func (j *job) severalNodes() bool {
	return slices.ContainsFunc(j.Attempts, func(a schema.Attempt) bool { return len(a.Hosts) > 1 })
}

func peakKind(s schema.Scopes) string {
	if s.MemScope == schema.ScopeProcessTree {
		return " resident peak"
	}
	return " peak with page cache"
}

func (j *job) limit() string {
	for _, n := range j.PerNode {
		if n.MemLimitBytes != nil && n.MemWorkingPeakBytes != nil && *n.MemWorkingPeakBytes == opt.Value(j.MemWorkingPeakBytesMaxNode) {
			return ", of " + human.Bytes(*n.MemLimitBytes) + " allowed"
		}
	}
	return ""
}

func (j *job) oomKills() string {
	var hosts []string
	for _, n := range j.PerNode {
		if isPositive(n.OOMKills) {
			hosts = append(hosts, n.Hostname)
		}
	}
	return when(isPositive(j.OOMKills), human.Count(opt.Value(j.OOMKills), "OOM kill")+" on "+cmp.Or(human.List(hosts), "a node of an earlier attempt"))
}

func (j *job) steady() []string {
	s := j.Steady
	if s == nil {
		return nil
	}
	after := "after the first " + shortTime(s.AfterSec)
	if s.DurationSec == 0 {
		return []string{"nothing was measured " + after}
	}
	return []string{after + ": " + human.Join(", ",
		when(s.CPUEfficiencyPctAvg != nil, human.Join(" ", known("CPU %s", s.CPUEfficiencyPctAvg, human.Percent), j.ofCpuset(), "(whole run "+human.Percent(j.CPUEfficiencyPctAvg)+")")),
		known("GPUs %s busy", s.GPUUtilPctAvg, human.Percent), known("%s work", s.GPUSMActivePctAvg, human.Percent),
		known("memory peak %s"+when(j.severalNodes(), " on the fullest node"), cmp.Or(s.MemWorkingPeakBytesMaxNode, s.MemPeakBytesMaxNode), human.Bytes),
	)}
}

// ofCpuset says what the CPU use of a phase or of the steady state is a share of, if that is not the booking.
func (j *job) ofCpuset() string {
	var booked float64
	for _, n := range j.nodes {
		if n.summary != nil {
			booked += j.bookedCPUs(n)
		}
	}
	return when(math.Abs(booked-float64(j.TotalCPUs)) >= 0.5, "of "+human.Count(j.TotalCPUs, "CPU"))
}

func (j *job) reserved() string {
	in := j.SUInputs
	if j.ReservedCoreHours == nil || in == nil || in.NCPUs == nil {
		return ""
	}
	reserved, atLeast := metric.Reserved(j.Merged)
	line := fmt.Sprintf("%s: %s for %s", reserved, human.Count(*in.NCPUs, "CPU"), human.Seconds(in.WalltimeUsedSec))
	if len(j.Attempts) > 1 {
		line = fmt.Sprintf("%s over %d attempts", reserved, len(j.Attempts))
	}
	return when(atLeast, "at least ") + line + when(in.WalltimeSource != schema.SourceScheduler, "; the job's start is unknown")
}

func (j *job) attempts() (lines []string) {
	if len(j.Attempts) < 2 {
		return nil
	}
	for _, a := range j.Attempts {
		lines = append(lines, fmt.Sprintf("%d: %s on %s, %s", a.Attempt, human.Seconds(a.DurationSec), human.List(a.Hosts), a.ExitReason))
	}
	return lines
}

// ends tells how the nodes ended, if they did not all end alike.
func (j *job) ends() (lines []string) {
	var reasons []string
	hosts := map[string][]string{}
	for _, n := range j.PerNode {
		if reason := outcome.Status(n.ExitStatus); !n.Partial {
			if hosts[reason] == nil {
				reasons = append(reasons, reason)
			}
			hosts[reason] = append(hosts[reason], n.Hostname)
		}
	}
	for _, reason := range reasons {
		where := human.List(hosts[reason])
		if len(hosts[reason]) > maxNodes && 2*len(hosts[reason]) > len(j.PerNode) {
			where = human.Count(len(hosts[reason]), "node")
		}
		lines = append(lines, when(len(reasons) > 1 || len(j.Silent) > 0, reason+" on "+where))
	}
	return lines
}

func scope(s schema.Scopes) []string {
	say := map[string]string{
		schema.ScopeJob:         "the job's cgroup",
		schema.ScopeProcessTree: "the process tree (no job cgroup)",
		"mixed":                 "the job's cgroup, or its processes on nodes without one",
	}
	if s.CPUScope == s.MemScope || s.CPUScope == "" || s.MemScope == "" {
		return []string{say[cmp.Or(s.CPUScope, s.MemScope)]}
	}
	return []string{"CPU: " + say[s.CPUScope], "memory: " + say[s.MemScope]}
}
