// Package terminal owns how a job looks in a terminal. It draws a merged
// summary and computes nothing.
package terminal

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/human"
	"github.com/jobmon/jobmon/schema"
)

const notMeasured = "not measured"

// Show writes the job on one screen, as plain text.
func Show(w io.Writer, m schema.Merged) error {
	var page strings.Builder
	fmt.Fprintf(&page, "%s\n%s\n\n", human.Text(title(m)), human.Text(owner(m)))
	for _, row := range []struct {
		label string
		lines []string
	}{
		{"Nodes", nodes(m)}, {"Time", timing(m)}, {"CPU", cpu(m)}, {"Memory", memory(m)},
		{"I/O", storage(m)}, {"Network", network(m)}, {"Reserved", reserved(m)}, {"Attempts", attempts(m)}, {"Scope", scope(m)},
	} {
		for _, line := range row.lines {
			if line != "" {
				fmt.Fprintf(&page, "  %-10s%s\n", row.label, human.Text(line))
				row.label = ""
			}
		}
	}
	if len(m.PerNode) > 1 {
		page.WriteString("\n")
		nodeTable(&page, m)
	}
	_, err := io.WriteString(w, page.String())
	return err
}

func title(m schema.Merged) string {
	name, state := "", m.ExitReason
	if m.JobName != schema.Unknown {
		name = " (" + m.JobName + ")"
	}
	switch {
	case m.NumNodesReporting == 0:
		state = "no node has reported"
	case m.ExitStatus == nil && len(m.NodesPartial) > 0:
		state = "still running, or killed"
	case state == schema.Unknown:
		state = "ended, with no status recorded"
	case m.ExitStatus == nil:
		state = "status " + state
	}
	return fmt.Sprintf("Job %s%s: %s", m.JobID, name, state)
}

func owner(m schema.Merged) string {
	var facts []string
	for _, fact := range [][2]string{{"user", m.UserID}, {"project", m.Project}, {"queue", m.Queue}, {"cluster", m.Cluster}} {
		if fact[1] != schema.Unknown && fact[1] != "" {
			facts = append(facts, fact[0]+" "+fact[1])
		}
	}
	if m.ArrayIndex != nil {
		facts = append(facts, fmt.Sprintf("task %d of array %s", *m.ArrayIndex, m.ArrayJobID))
	}
	return strings.Join(facts, ", ")
}

func nodes(m schema.Merged) []string {
	all := *cmp.Or(m.NumNodesAllocated, &m.NumNodesReporting)
	lines := []string{fmt.Sprintf("%d of %d reporting", m.NumNodesReporting, all)}
	if all == 1 && len(m.PerNode) == 1 {
		lines[0] = m.PerNode[0].Hostname
	}
	if len(m.NodesMissing) > 0 {
		lines = append(lines, "missing, and in no total: "+human.List(m.NodesMissing))
	}
	if len(m.NodesPartial) > 0 {
		lines = append(lines, "partial, counted up to the last sample: "+human.List(m.NodesPartial))
	}
	return lines
}

func timing(m schema.Merged) []string {
	if m.DurationSec == 0 {
		return nil
	}
	length := human.Seconds(m.DurationSec) + " measured"
	if limit := human.Seconds(float64(m.BookedWalltimeSec)); m.BookedWalltimeSec > 0 && len(m.Attempts) > 1 {
		length += "; each attempt booked " + limit
	} else if m.BookedWalltimeSec > 0 {
		length += fmt.Sprintf(", %s of the %s booked", human.Percent(m.WalltimeEfficiencyPct), limit)
	}
	return []string{length, clock(m.TStart, m.TEnd)}
}

// clock spells two times of schema.TimeLayout, and their date and offset once if they share them.
func clock(start, end string) string {
	if len(start) != len(schema.TimeLayout) || len(end) != len(start) {
		return ""
	}
	spell := func(t string) string { return t[:10] + " " + t[11:19] + " " + t[19:] }
	if start[:10] == end[:10] && start[19:] == end[19:] {
		return spell(start)[:19] + " to " + spell(end)[11:]
	}
	return spell(start) + " to " + spell(end)
}

func cpu(m schema.Merged) []string {
	if m.CPUScope == "" {
		return []string{notMeasured}
	}
	use := human.CoreTime(m.CPUCoreSeconds) + " used" + human.ShareOfCPUs(m)
	var detail []string
	if m.CPUPctSumPeak != nil {
		detail = append(detail, fmt.Sprintf("peak %.1f CPUs busy", *m.CPUPctSumPeak/100))
	}
	if m.CPUUserSec != nil && m.CPUSystemSec != nil {
		detail = append(detail, fmt.Sprintf("user %s, system %s", human.Seconds(*m.CPUUserSec), human.Seconds(*m.CPUSystemSec)))
	}
	if isPositive(m.CPUThrottledSec) {
		detail = append(detail, "throttled "+human.Seconds(*m.CPUThrottledSec))
	}
	return []string{use, strings.Join(detail, "; ")}
}

func memory(m schema.Merged) (lines []string) {
	if m.MemScope == "" {
		return []string{notMeasured}
	}
	fullest, together := "", ""
	if len(m.PerNode) > 1 {
		fullest, together = " on the fullest node", " on all nodes at once"
	}
	if isPositive(m.MemWorkingPeakBytesMaxNode) {
		lines = append(lines, human.Bytes(*m.MemWorkingPeakBytesMaxNode)+" working peak"+fullest+limit(m))
	}
	kind := " peak with page cache"
	if m.MemScope == schema.ScopeProcessTree {
		kind = " resident peak"
	}
	if m.MemPeakBytes != nil {
		lines = append(lines, human.Bytes(*m.MemPeakBytes)+kind+together)
	} else {
		lines = append(lines, human.Bytes(m.MemPeakBytesMaxNode)+kind+fullest)
	}
	if isPositive(m.SwapPeakBytesMaxNode) {
		lines = append(lines, human.Bytes(*m.SwapPeakBytesMaxNode)+" of swap"+fullest)
	}
	return append(lines, oomKills(m))
}

func limit(m schema.Merged) string {
	for _, n := range m.PerNode {
		if n.MemLimitBytes != nil && n.MemWorkingPeakBytes != nil && *n.MemWorkingPeakBytes == *m.MemWorkingPeakBytesMaxNode {
			return ", of " + human.Bytes(*n.MemLimitBytes) + " allowed"
		}
	}
	return ""
}

func oomKills(m schema.Merged) string {
	if !isPositive(m.OOMKills) {
		return ""
	}
	var hosts []string
	for _, n := range m.PerNode {
		if isPositive(n.OOMKills) {
			hosts = append(hosts, n.Hostname)
		}
	}
	return human.Count(*m.OOMKills, "OOM kill") + " on " + cmp.Or(human.List(hosts), "a node of an earlier attempt")
}

func storage(m schema.Merged) (lines []string) {
	line := func(bound string, read, written uint64, where string) {
		lines = append(lines, fmt.Sprintf("%s%s read, %s written %s", bound, human.Bytes(read), human.Bytes(written), where))
	}
	bound := "at least " // a task's I/O since the last scan goes with it
	if m.CPUScope == schema.ScopeProcessTree && len(m.PerNode) == 1 {
		bound = ""
	}
	if m.IOReadSyscallBytes != nil && m.IOWriteSyscallBytes != nil {
		line(bound, *m.IOReadSyscallBytes, *m.IOWriteSyscallBytes, "by processes")
	}
	switch read, written := m.CgroupIOReadBytesTotal, m.CgroupIOWriteBytesTotal; {
	case read != nil && written != nil && *read+*written > 0:
		line("", *read, *written, "at block devices")
	case m.IOReadBytesTotal+m.IOWriteBytesTotal > 0:
		line(bound, m.IOReadBytesTotal, m.IOWriteBytesTotal, "at storage")
	}
	return lines
}

func network(m schema.Merged) []string {
	if m.NetRecvBytesTotal == 0 && m.NetSentBytesTotal == 0 {
		return nil // it may be a placeholder
	}
	return []string{fmt.Sprintf("%s in, %s out (whole nodes)", human.Bytes(m.NetRecvBytesTotal), human.Bytes(m.NetSentBytesTotal))}
}

func reserved(m schema.Merged) []string {
	in := m.SUInputs
	if m.ReservedCoreHours == nil || in == nil || in.NCPUs == nil {
		return nil
	}
	line := fmt.Sprintf("%s: %s for %s", human.CoreTime(*m.ReservedCoreHours*3600), human.Count(*in.NCPUs, "CPU"), human.Seconds(in.WalltimeUsedSec))
	if len(m.Attempts) > 1 {
		line = fmt.Sprintf("%s over %d attempts", human.CoreTime(*m.ReservedCoreHours*3600), len(m.Attempts))
	}
	unscheduled := slices.ContainsFunc(m.Attempts, func(a schema.Attempt) bool { return a.Booking != nil && a.Booking.Scheduler == "none" })
	if in.WalltimeSource != schema.SourceScheduler && !unscheduled {
		line += ", at least: the job's start is unknown"
	}
	return []string{line}
}

func attempts(m schema.Merged) (lines []string) {
	if len(m.Attempts) < 2 {
		return nil
	}
	for _, a := range m.Attempts {
		lines = append(lines, fmt.Sprintf("%d: %s on %s, %s", a.Attempt, human.Seconds(a.DurationSec), human.List(a.Hosts), a.ExitReason))
	}
	return lines
}

func scope(m schema.Merged) []string {
	say := map[string]string{
		schema.ScopeJob:         "the job's cgroup",
		schema.ScopeProcessTree: "the process tree (no job cgroup)",
		"mixed":                 "the job's cgroup, or its processes on nodes without one",
	}
	if m.CPUScope == m.MemScope || m.CPUScope == "" || m.MemScope == "" {
		return []string{say[cmp.Or(m.CPUScope, m.MemScope)]}
	}
	return []string{"CPU: " + say[m.CPUScope], "memory: " + say[m.MemScope]}
}

func isPositive[N uint64 | float64](n *N) bool { return n != nil && *n > 0 }
