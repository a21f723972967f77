package summary

import (
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// usage is everything that adds up over segments.
type usage struct {
	schema.Totals
	samples                  uint64
	duration                 float64
	readOps, writeOps        uint64
	blockReads, blockWrites  *uint64
	recvPackets, sentPackets uint64
}

// observe takes a sample's cumulative keys. It keeps the highest, since those
// of logger-rs fall when a process ends.
func (u *usage) observe(s *schema.Sample) {
	zipCounters(&u.Counters, &s.Counters, raise, raise)
	u.MajorFaultsTotal, u.MinorFaultsTotal = max(u.MajorFaultsTotal, s.MajorFaults), max(u.MinorFaultsTotal, s.MinorFaults)
	u.IOReadBytesTotal, u.IOWriteBytesTotal = max(u.IOReadBytesTotal, s.IOReadBytes), max(u.IOWriteBytesTotal, s.IOWriteBytes)
	u.readOps, u.writeOps = max(u.readOps, s.IOReadOps), max(u.writeOps, s.IOWriteOps)
	raise(&u.CgroupIOReadBytesTotal, s.CgroupIOReadBytes)
	raise(&u.CgroupIOWriteBytesTotal, s.CgroupIOWriteBytes)
	raise(&u.blockReads, s.CgroupIOReadOps)
	raise(&u.blockWrites, s.CgroupIOWriteOps)
	u.NetRecvBytesTotal = opt.Or(s.NetRecvBytesTotal, u.NetRecvBytesTotal+s.NetRecvBytes)
	u.NetSentBytesTotal = opt.Or(s.NetSentBytesTotal, u.NetSentBytesTotal+s.NetSentBytes)
	u.recvPackets = opt.Or(s.NetRecvPacketsTotal, u.recvPackets+s.NetRecvPackets)
	u.sentPackets = opt.Or(s.NetSentPacketsTotal, u.sentPackets+s.NetSentPackets)
}

func (u *usage) add(other *usage) {
	addTotals(&u.Totals, &other.Totals)
	u.samples += other.samples
	u.duration = metric.Round(u.duration+other.duration, 3)
	u.readOps += other.readOps
	u.writeOps += other.writeOps
	add(&u.blockReads, other.blockReads)
	add(&u.blockWrites, other.blockWrites)
	u.recvPackets += other.recvPackets
	u.sentPackets += other.sentPackets
}

// addTotals serves for segments and for nodes.
func addTotals(sum, part *schema.Totals) {
	sum.CPUCoreSeconds = metric.Round(sum.CPUCoreSeconds+part.CPUCoreSeconds, 6)
	sum.CPUCoreHours = sum.CPUCoreSeconds / 3600
	sum.MajorFaultsTotal += part.MajorFaultsTotal
	sum.MinorFaultsTotal += part.MinorFaultsTotal
	sum.IOReadBytesTotal += part.IOReadBytesTotal
	sum.IOWriteBytesTotal += part.IOWriteBytesTotal
	add(&sum.CgroupIOReadBytesTotal, part.CgroupIOReadBytesTotal)
	add(&sum.CgroupIOWriteBytesTotal, part.CgroupIOWriteBytesTotal)
	sum.NetRecvBytesTotal += part.NetRecvBytesTotal
	sum.NetSentBytesTotal += part.NetSentBytesTotal
	sum.LinesDropped += part.LinesDropped
	zipCounters(&sum.Counters, &part.Counters, addAmount, add)
}

// zipCounters is the one list of the counters: a new one is added here.
func zipCounters(to, from *schema.Counters, amount func(**float64, *float64), count func(**uint64, *uint64)) {
	amount(&to.CPUUserSec, from.CPUUserSec)
	amount(&to.CPUSystemSec, from.CPUSystemSec)
	amount(&to.CPUThrottledSec, from.CPUThrottledSec)
	count(&to.CPUThrottledPeriods, from.CPUThrottledPeriods)
	amount(&to.CPUPressureSomeSec, from.CPUPressureSomeSec)
	amount(&to.MemPressureSomeSec, from.MemPressureSomeSec)
	amount(&to.MemPressureFullSec, from.MemPressureFullSec)
	amount(&to.IOPressureSomeSec, from.IOPressureSomeSec)
	amount(&to.IOPressureFullSec, from.IOPressureFullSec)
	count(&to.IOReadSyscallBytes, from.IOReadSyscallBytes)
	count(&to.IOWriteSyscallBytes, from.IOWriteSyscallBytes)
	count(&to.OOMKills, from.OOMKills)
	count(&to.NodeDiskReadBytesTotal, from.NodeDiskReadBytesTotal)
	count(&to.NodeDiskWriteBytesTotal, from.NodeDiskWriteBytesTotal)
	count(&to.IBRecvBytesTotal, from.IBRecvBytesTotal)
	count(&to.IBSentBytesTotal, from.IBSentBytesTotal)
	count(&to.IBErrorsTotal, from.IBErrorsTotal)
	count(&to.LustreReadBytesTotal, from.LustreReadBytesTotal)
	count(&to.LustreWriteBytesTotal, from.LustreWriteBytesTotal)
	count(&to.NFSReadBytesTotal, from.NFSReadBytesTotal)
	count(&to.NFSWriteBytesTotal, from.NFSWriteBytesTotal)
	amount(&to.CPUEnergyJoules, from.CPUEnergyJoules)
	amount(&to.DRAMEnergyJoules, from.DRAMEnergyJoules)
	amount(&to.GPUEnergyJoules, from.GPUEnergyJoules)
}

// The operations on optional figures never write through a pointer, so a
// summary that has been handed out does not change. Absent stays absent.

func raise[N uint64 | float64](highest **N, n *N) {
	if n != nil && (*highest == nil || *n > **highest) {
		*highest = n
	}
}

func add(sum **uint64, n *uint64) { *sum = opt.Sum(*sum, n) }

func addAmount(sum **float64, n *float64) {
	if n != nil {
		*sum = new(metric.Round(opt.Value(*sum)+*n, 6))
	}
}

// percent returns part as a share of whole, or the placeholder 0 with no whole.
func percent(part, whole float64) float64 {
	if whole <= 0 {
		return 0
	}
	return metric.Round(100*part/whole, 4)
}

func gib(bytes uint64) float64 { return float64(bytes) / (1 << 30) }
