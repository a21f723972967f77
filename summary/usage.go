package summary

import (
	"math"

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

func (s *segment) usage() usage {
	count := func(id metric.ID) *uint64 {
		if total := s.Total(id); !math.IsNaN(total) {
			return new(uint64(total))
		}
		return nil
	}
	orZero := func(id metric.ID) uint64 { return opt.Value(count(id)) }
	u := usage{
		CPUCoreSeconds:   opt.Value(metric.Optional(s.Total(metric.CPUTime))),
		MajorFaultsTotal: orZero(metric.MajorFaults), MinorFaultsTotal: orZero(metric.MinorFaults),
		IOReadBytesTotal: orZero(metric.ProcessRead), IOWriteBytesTotal: orZero(metric.ProcessWrite),
		CgroupIOReadBytesTotal: count(metric.BlockRead), CgroupIOWriteBytesTotal: count(metric.BlockWrite),
		NetRecvBytesTotal: orZero(metric.NetRecv), NetSentBytesTotal: orZero(metric.NetSent),
		LinesDropped: opt.Value(s.End).LinesDropped,
		samples:      s.Samples, duration: s.Seconds,
		readOps: orZero(metric.ReadCalls), writeOps: orZero(metric.WriteCalls),
		blockReads: count(metric.BlockReads), blockWrites: count(metric.BlockWrites),
		recvPackets: orZero(metric.PacketsRecv), sentPackets: orZero(metric.PacketsSent),
	}
	for _, m := range metric.All() {
		if m.Count != nil {
			*m.Count(&u.Counters) = count(m.ID)
		} else if m.Amount != nil {
			*m.Amount(&u.Counters) = metric.Optional(s.Total(m.ID))
		}
	}
	return u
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
	for _, m := range metric.All() {
		if m.Count != nil {
			add(m.Count(&sum.Counters), *m.Count(&part.Counters))
		} else if m.Amount != nil {
			addAmount(m.Amount(&sum.Counters), *m.Amount(&part.Counters))
		}
	}
}

// The operations on optional values never write through a pointer, so a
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

// mean is an average that is weighted by time.
type mean struct{ metric.Mean }

func (m *mean) add(value *float64, seconds float64) {
	if value != nil {
		m.Add(*value, seconds)
	}
}

// value is nil if nothing was measured.
func (m mean) value() *float64 { return metric.Optional(metric.Round(m.Value(), 2)) }
