package report

import (
	"fmt"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// peaksTable lists the highest value of each metric, and where it occurred.
func peaksTable(m schema.Merged) table {
	t := table{ID: "peaks", Title: "Peaks", Columns: columns("Metric", ">Peak", ">Limit", "Where"), Open: true, Half: true}
	if m.SamplesTotal == 0 {
		return t
	}
	onNodes := func(label string, as unit, of func(schema.MergedNode) (value, limit *float64)) {
		if n, ok := highest(m.PerNode, of); ok {
			value, limit := of(n)
			t.add(label, as(*value), orBlank(limit, as), name(n.Hostname))
		}
	}
	onGPUs := func(label string, as unit, of func(schema.GPUSummary) (value, limit *float64)) {
		if g, ok := highest(m.GPUs, of); ok {
			value, limit := of(g)
			t.add(label, as(*value), orBlank(limit, as), name(g.Hostname)+", "+gpuTitle(g.GPUIdentity))
		}
	}
	const together = "all nodes at once"
	anyNode := "any one node"
	if len(m.PerNode) == 1 {
		anyNode = name(m.PerNode[0].Hostname)
	}
	if m.CPUPctSumPeak != nil && len(m.PerNode) > 1 {
		var booked *float64
		if m.SUInputs != nil {
			booked = float(m.SUInputs.NCPUs)
		}
		t.add("CPUs busy", human.Number(*m.CPUPctSumPeak/100), orBlank(booked, human.Number), together)
	}
	onNodes("CPUs busy", human.Number, func(n schema.MergedNode) (_, _ *float64) {
		if n.CPUScope == "" {
			return nil, nil
		}
		return new(n.CPUPctSumPeak / 100), float(n.BookedCPUs)
	})
	if m.MemWorkingPeakBytes != nil && len(m.PerNode) > 1 {
		t.add("Working memory", human.Bytes(*m.MemWorkingPeakBytes), "", together)
	}
	onNodes("Working memory", size, func(n schema.MergedNode) (_, _ *float64) { return float(n.MemWorkingPeakBytes), float(n.MemLimitBytes) })
	onNodes("Memory, "+memoryKind(m.MemScope), size, func(n schema.MergedNode) (_, _ *float64) {
		if n.MemScope == "" {
			return nil, nil
		}
		return float(&n.MemPeakBytes), float(n.MemLimitBytes)
	})
	if swap := m.SwapPeakBytesMaxNode; swap != nil && *swap > 0 {
		t.add("Swap", human.Bytes(*swap), "", anyNode)
	}
	if m.NProcsPeakMaxNode > 0 {
		t.add("Processes, threads", fmt.Sprintf("%d, %d", m.NProcsPeakMaxNode, m.NThreadsPeakMaxNode), "", anyNode)
	}
	onNodes("Disk space used", human.Percent, func(n schema.MergedNode) (_, _ *float64) {
		if f, ok := highest(n.Filesystems, func(f schema.Filesystem) (_, _ *float64) { return &f.UsedPct, nil }); ok {
			return &f.UsedPct, nil
		}
		return nil, nil
	})
	onNodes("Load average", human.Number, func(n schema.MergedNode) (_, _ *float64) { return n.NodeLoad1Peak, nil })
	onNodes("CPU temperature", celsius, func(n schema.MergedNode) (_, _ *float64) { return n.CPUTempCPeak, nil })
	onGPUs("GPU memory", size, func(g schema.GPUSummary) (_, _ *float64) { return float(g.MemUsedPeakBytes), float(g.MemTotalBytes) })
	onGPUs("GPU power", watts, func(g schema.GPUSummary) (_, _ *float64) { return g.PowerWattsPeak, g.PowerLimitWatts })
	onGPUs("GPU temperature", celsius, func(g schema.GPUSummary) (_, _ *float64) { return g.TempCPeak, nil })
	return t
}

func highest[T any](all []T, of func(T) (value, limit *float64)) (found T, ok bool) {
	var most float64
	for _, one := range all {
		if value, _ := of(one); value != nil && (!ok || *value > most) {
			found, ok, most = one, true, *value
		}
	}
	return found, ok
}

func float[N int | uint64](n *N) *float64 {
	if n == nil {
		return nil
	}
	return new(float64(*n))
}

func orBlank(value *float64, as unit) string {
	if value == nil {
		return ""
	}
	return as(*value)
}

// totalsTable lists the I/O, traffic and energy. A zero in one of logger-rs's keys may be a
// placeholder, and is left out.
func totalsTable(m schema.Merged) table {
	t := table{ID: "totals", Title: "Totals", Columns: columns("Metric", "Total", "Of"), Open: true, Half: true}
	both := func(label, format string, in, out *uint64, scope string) {
		if in != nil && out != nil && *in+*out > 0 {
			t.add(label, fmt.Sprintf(format, human.Bytes(*in), human.Bytes(*out)), scope)
		}
	}
	const stored, sent = "%s read, %s written", "%s in, %s out"
	const processes, nodes = "its processes", "whole nodes"
	both("I/O at storage", stored, &m.IOReadBytesTotal, &m.IOWriteBytesTotal, processes)
	both("I/O calls, cache too", stored, m.IOReadSyscallBytes, m.IOWriteSyscallBytes, processes)
	both("I/O at block devices", stored, m.CgroupIOReadBytesTotal, m.CgroupIOWriteBytesTotal, "its cgroup")
	both("Local disks", stored, m.NodeDiskReadBytesTotal, m.NodeDiskWriteBytesTotal, nodes)
	both("Lustre", stored, m.LustreReadBytesTotal, m.LustreWriteBytesTotal, nodes)
	both("NFS", stored, m.NFSReadBytesTotal, m.NFSWriteBytesTotal, nodes)
	both("Network", sent, &m.NetRecvBytesTotal, &m.NetSentBytesTotal, nodes)
	both("Fabric", sent, m.IBRecvBytesTotal, m.IBSentBytesTotal, nodes)
	if m.NodeEnergyJoules != nil {
		t.add("Node energy", human.Energy(*m.NodeEnergyJoules), nodes)
	}
	if m.CPUEnergyJoules != nil {
		t.add("CPU and DRAM energy", human.Energy(*m.CPUEnergyJoules), nodes)
	}
	if m.GPUEnergyJoules != nil {
		t.add("GPU energy", human.Energy(*m.GPUEnergyJoules), "its GPUs")
	}
	return t
}
