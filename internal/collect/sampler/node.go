package sampler

import (
	"time"

	"github.com/jobmon/jobmon/internal/collect/kernelfile"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// Load, memory and idle disks are read for every slowEvery-th sample, and at least once in each slowInterval.
const (
	slowEvery    = 5
	slowInterval = 4500 * time.Millisecond
	// busyDiskBytes is more than logs and journals write between two readings.
	busyDiskBytes = 1 << 20
)

// nodeMeter measures the whole node, from the files in /proc that never block.
type nodeMeter struct {
	load   openReader[*procfs.Gauge[float64]]
	memory openReader[*procfs.Gauge[procfs.Memory]]
	disks  openReader[*procfs.Disks]

	readSlow time.Time
	skipped  int // samples since then
	// Samples share these values until the next reading.
	gauges                schema.NodeState
	diskRead, diskWritten *uint64
	diskBytes             uint64
	disksAreBusy          bool

	cpusetTicks uint64
}

// openReader is a reader that is open only if its source is enabled and available.
type openReader[R interface{ Close() }] struct {
	reader R
	open   bool
}

func (k *openReader[R]) close() {
	if k.open {
		k.reader.Close()
	}
}

// openSource opens the reader of a source, unless the source is disabled.
func openSource[R interface{ Close() }](s *Sampler, name string, open func() (R, error)) openReader[R] {
	if !s.enabled(name) {
		return openReader[R]{}
	}
	reader, err := open()
	if err != nil {
		s.sources.ofNode(name, "", "", withoutProc(err))
	}
	return openReader[R]{reader, err == nil}
}

func withoutProc(err error) error {
	return kernelfile.Fixable(err.Error(), "mount /proc, or correct --sysroot")
}

func (m *nodeMeter) open(s *Sampler) {
	fs := s.fs()
	if !s.config.disables(schema.SourceNodeCPU) {
		load, err := fs.OpenLoad()
		m.load = openReader[*procfs.Gauge[float64]]{load, err == nil}
	}
	m.memory, m.disks = openSource(s, schema.SourceNodeMemory, fs.OpenMemory), openSource(s, schema.SourceNodeDisk, fs.OpenDisks)
	m.fill(s, &schema.Sample{}, true)
}

func (m *nodeMeter) fill(s *Sampler, sample *schema.Sample, exact bool) {
	slowToo := exact || m.skipped == slowEvery-1 || s.now.Sub(m.readSlow) >= slowInterval
	if m.skipped++; slowToo {
		m.skipped, m.readSlow = 0, s.now
		m.readGauges(s)
	}
	if m.disks.open && (slowToo || m.disksAreBusy) {
		m.readDisks(s)
	}
	sample.NodeState, sample.NodeDiskReadBytesTotal, sample.NodeDiskWriteBytesTotal = m.gauges, m.diskRead, m.diskWritten
	if s.enabled(schema.SourceNodeCPU) {
		before, now, err := s.ticks.window(s)
		s.sources.ofNode(schema.SourceNodeCPU, "/proc/stat", "", err)
		fillNodeCPU(&sample.NodeState, before, now)
		m.fillCpuset(sample, s.cores.allowed, before, now)
	}
}

// fillCpuset adds up all that ran on the job's CPUs. What exceeds the job's own CPU time was someone else's.
func (m *nodeMeter) fillCpuset(sample *schema.Sample, allowed []int, before, now []procfs.CPUTicks) {
	if len(allowed) == 0 || len(before) == 0 || len(now) == 0 {
		return
	}
	for _, id := range allowed {
		if id < min(len(before), len(now)) {
			spent := now[id].Since(before[id])
			m.cpusetTicks += spent.User + spent.System
		}
	}
	sample.CpusetCPUSec = new(float64(m.cpusetTicks*procfs.NsecPerTick) / 1e9)
}

func (m *nodeMeter) readGauges(s *Sampler) {
	m.gauges = schema.NodeState{}
	if m.load.open {
		if load, err := m.load.reader.Read(); err == nil {
			m.gauges.NodeLoad1 = &load
		}
	}
	if m.memory.open {
		memory, err := m.memory.reader.Read()
		if s.sources.ofNode(schema.SourceNodeMemory, "/proc/meminfo", "", err); err == nil {
			m.gauges.NodeMemTotalBytes, m.gauges.NodeMemUsedBytes = new(memory.TotalBytes), new(memory.TotalBytes-memory.AvailableBytes)
		}
	}
}

func (m *nodeMeter) readDisks(s *Sampler) {
	total, disks, err := m.disks.reader.Read()
	if err == nil && disks == 0 {
		err = kernelfile.Absent("the node has no disk of its own", "no action is needed")
	}
	moved := total.ReadBytes + total.WriteBytes
	m.disksAreBusy, m.diskBytes, m.diskRead, m.diskWritten = moved-m.diskBytes >= busyDiskBytes, moved, nil, nil
	if s.sources.ofNode(schema.SourceNodeDisk, "/proc/diskstats", "", err); err == nil {
		m.diskRead, m.diskWritten = new(total.ReadBytes), new(total.WriteBytes)
	}
}

// fillNodeCPU adds up the CPUs that were online throughout. It fills nothing for
// a window so short that no tick of the kernel's fell in it.
func fillNodeCPU(state *schema.NodeState, before, now []procfs.CPUTicks) {
	var all procfs.CPUTicks
	var busiest float64
	for id := range min(len(before), len(now)) {
		if spent := now[id].Since(before[id]); spent.Total() > 0 {
			all.User, all.System, all.Steal = all.User+spent.User, all.System+spent.System, all.Steal+spent.Steal
			all.Idle, all.IOWait = all.Idle+spent.Idle, all.IOWait+spent.IOWait
			busiest = max(busiest, busyShare(spent))
		}
	}
	if all.Total() == 0 {
		return
	}
	share := func(ticks uint64) *float64 { return new(metric.Round(100*float64(ticks)/float64(all.Total()), 2)) }
	state.NodeCPUUserPct, state.NodeCPUSystemPct = share(all.User), share(all.System)
	state.NodeCPUIOWaitPct, state.NodeCPUStealPct = share(all.IOWait), share(all.Steal)
	state.NodeCPUBusiestCorePct = &busiest
}

// busyShare leaves out iowait and steal: nothing here ran in that time.
func busyShare(spent procfs.CPUTicks) float64 {
	return metric.Round(100*float64(spent.User+spent.System)/float64(max(spent.Total(), 1)), 1)
}

func (m *nodeMeter) close() {
	m.load.close()
	m.memory.close()
	m.disks.close()
}

// cpuTicks reads /proc/stat once for each sample, however many meters ask.
type cpuTicks struct {
	reader      *procfs.CPUTimes
	before, now []procfs.CPUTicks
	err         error
	absent      bool
	current     bool // until the next sample
}

// window returns each CPU's ticks at the last sample and at this one.
func (t *cpuTicks) window(s *Sampler) (before, now []procfs.CPUTicks, err error) {
	if t.reader == nil {
		if t.reader, err = s.fs().OpenCPUTimes(); err != nil {
			t.absent, t.err = true, withoutProc(err)
		}
	}
	if !t.absent && !t.current {
		t.before, t.now, t.current = t.now, t.before, true
		t.now, t.err = t.reader.Read(t.now)
	}
	return t.before, t.now, t.err
}

func (t *cpuTicks) close() {
	if t.reader != nil {
		t.reader.Close()
	}
}
