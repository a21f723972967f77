package timeline

import (
	"cmp"
	"strconv"

	"github.com/jobmon/jobmon/schema"
)

// shortestRateWindow is the summary's: a rate over less is noise.
const shortestRateWindow = 0.05

func (n *Node) addSample(t *Timeline, s *schema.Sample) {
	if n.First == 0 { // its job_start is lost
		n.begin(t.manifest, &schema.Start{T: max(s.T-s.DtSec, 0.001), Hostname: s.Hostname, Booked: s.Booked, Topology: s.Topology})
	}
	dt := cmp.Or(s.DtSec, min(max(s.T-n.Last, 0), 60)) // old logs leave it out
	n.First, n.Last, n.Ended = min(n.First, s.T), s.T, false
	n.interval = cmp.Or(s.IntervalSec, n.interval, dt)
	if !n.booked && len(s.AllowedCPUs) > 0 {
		n.BookedCPUs = float64(len(s.AllowedCPUs))
	}

	w := windowOf(s.T, dt)
	var all readings
	n.readMemory(s, &all)
	n.readGPUs(t, w, s, &all)
	if dt >= shortestRateWindow {
		n.readRates(s, dt, &all)
		n.readCores(t, w, s)
	}
	n.keep(t, w, &all)
}

func (n *Node) readMemory(s *schema.Sample, all *readings) {
	if s.MemLimitBytes != nil {
		n.memLimit = float64(*s.MemLimitBytes)
	}
	all[MemWorking] = gauge(s.MemWorkingBytes, n.memLimit)
	if all[MemTotal] = gauge(s.CgroupMemBytes, n.memLimit); s.CgroupMemBytes == nil && s.RSSBytesSum > 0 {
		all[MemTotal] = gauge(&s.RSSBytesSum, n.memLimit)
	}
	if peak := s.CgroupMemPeakBytes; peak != nil {
		if n.counters.memPeak > 0 && *peak > n.counters.memPeak {
			all[MemTotal].peak = float64(*peak)
		}
		n.counters.memPeak = *peak
	}
}

func gauge[N uint64 | float64](value *N, limit float64) reading {
	if value == nil {
		return reading{}
	}
	return reading{value: float64(*value), limit: limit, weight: 1}
}

func (n *Node) readRates(s *schema.Sample, dt float64, all *readings) {
	ours := s.ElapsedSec != nil
	n.counters.advance(s, dt)
	rate := func(m Metric, count reading) { all[m] = n.counters.rate(m, count) }

	if n.BookedCPUs > 0 && (s.CPUUsageSec != nil || !ours) {
		all[CPU] = reading{value: s.CPUPctSum / n.BookedCPUs, limit: 100, weight: n.BookedCPUs}
		rate(CPUUser, gauge(s.CPUUserSec, 0))
		rate(CPUSystem, gauge(s.CPUSystemSec, 0))
		for _, m := range []Metric{CPUUser, CPUSystem} {
			all[m] = reading{value: 100 * all[m].value / n.BookedCPUs, limit: 100, weight: all[m].weight * n.BookedCPUs}
		}
	}
	all[IOWait], all[Steal] = gauge(s.NodeCPUIOWaitPct, 100), gauge(s.NodeCPUStealPct, 100)

	read, written := s.CgroupIOReadBytes, s.CgroupIOWriteBytes
	if ours && s.IOReadSyscallBytes != nil || read == nil && s.NProcs > 0 {
		read, written = &s.IOReadBytes, &s.IOWriteBytes
	}
	rate(StorageRead, gauge(read, 0))
	rate(StorageWrite, gauge(written, 0))
	rate(CallRead, gauge(s.IOReadSyscallBytes, 0))
	rate(CallWrite, gauge(s.IOWriteSyscallBytes, 0))
	rate(SharedRead, either(s.LustreReadBytesTotal, s.NFSReadBytesTotal))
	rate(SharedWrite, either(s.LustreWriteBytesTotal, s.NFSWriteBytesTotal))
	rate(FabricRecv, gauge(s.IBRecvBytesTotal, 0))
	rate(FabricSent, gauge(s.IBSentBytesTotal, 0))
	if s.NetRecvBytesTotal != nil || !ours {
		all[NetRecv] = reading{value: float64(s.NetRecvBytes) / dt, weight: 1}
		all[NetSent] = reading{value: float64(s.NetSentBytes) / dt, weight: 1}
	}
}

func either(a, b *uint64) reading {
	x, y := gauge(a, 0), gauge(b, 0)
	return reading{value: x.value + y.value, weight: max(x.weight, y.weight)}
}

func (n *Node) readCores(t *Timeline, w window, s *schema.Sample) {
	if n.parts == nil || !t.want.Metrics.has(Core) {
		return
	}
	for _, id := range s.AllowedCPUs {
		if id >= 0 && id < len(s.SystemPerCPUPct) {
			name := strconv.Itoa(id)
			n.keepPart(t, Core, Part{Key: name, Name: name, Index: id}, w, gauge(&s.SystemPerCPUPct[id], 100))
		}
	}
}

// counters are a segment's cumulative figures, as of the last sample that had them.
type counters struct {
	fromZero   bool // the next sample's count from the start of the segment
	atStart    bool // this one's do
	now, since float64
	wall       float64 // the last sample's t
	value      [FabricSent + 1]float64
	known, was Metrics
	memPeak    uint64
}

// advance goes by the monotonic clock, or in a log that has none by t, so that a lost line makes no spike.
func (c *counters) advance(s *schema.Sample, dt float64) {
	if gap := s.T - c.wall; c.wall > 0 && gap > 1.5*dt {
		dt = gap
	}
	now := c.now + dt
	c.wall = s.T
	if s.ElapsedSec != nil {
		now = *s.ElapsedSec
	}
	c.now, c.since = now, now-c.now
	c.atStart, c.fromZero = c.fromZero, false
	c.was, c.known = c.known, 0
}

// rate is not measured where the counter fell, or has no baseline.
func (c *counters) rate(m Metric, count reading) reading {
	if count.weight == 0 {
		return reading{}
	}
	rise := count.value - c.value[m]
	c.value[m], c.known = count.value, c.known|Of(m)
	if rise < 0 || c.since <= 0 || !c.atStart && !c.was.has(m) {
		return reading{}
	}
	return reading{value: rise / c.since, weight: 1}
}
