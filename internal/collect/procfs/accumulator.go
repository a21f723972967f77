package procfs

// The counters that a Scanner keeps. Those from /proc/PID/io come first.
const (
	ReadBytes = iota
	WriteBytes
	ReadCalls
	WriteCalls
	ReadCallBytes
	WriteCallBytes
	UserTicks
	SystemTicks
	MinorFaults
	MajorFaults
	counters

	ioCounters = UserTicks
)

// counterSet holds a process's counters in two parts: its own, and those that also grow when it reaps
// a child. For I/O the kernel has only the second kind.
type counterSet struct{ own, withReaped [counters]uint64 }

func countersOf(p *process, countOwn bool) counterSet {
	var e counterSet
	copy(e.withReaped[:], p.io[:])
	copy(e.withReaped[UserTicks:], p.stat.reaped.list())
	if countOwn {
		copy(e.own[UserTicks:], p.stat.own.list())
	}
	return e
}

func (e cpuUsage) list() []uint64 { return []uint64{e.user, e.system, e.minor, e.major} }

// accumulator keeps totals that count everything once. When a parent reaps a child, the kernel adds
// all of the child's counters to the parent's. The part that earlier scans already counted is
// subtracted from that gain, and the rest is new. This also counts children that were too short-lived
// for any scan to see.
type accumulator struct {
	total [counters]uint64
	gain  [counters]uint64
	// counted is what is to be subtracted from the gain. A parent that is read just before it reaps shows
	// its gain one scan late, so what is left over is kept for one more scan. After that, the child is
	// assumed to have been reaped by a process outside the job.
	counted, countedEarlier [counters]uint64
}

func (l *accumulator) advance(from, to counterSet) {
	for i := range counters {
		l.total[i] += to.own[i] - min(to.own[i], from.own[i])
		l.gain[i] += to.withReaped[i] - min(to.withReaped[i], from.withReaped[i])
	}
}

// noteExit records that a process has ended, and that parent will gain its counters.
func (l *accumulator) noteExit(gone counterSet, parent *process) {
	for i := range counters {
		if i >= ioCounters || parent.readable {
			l.counted[i] += gone.own[i] + gone.withReaped[i]
		}
	}
}

// finishScan adds the scan's gains to the totals.
func (l *accumulator) finishScan() {
	for i := range counters {
		gain := l.gain[i] - min(l.gain[i], l.countedEarlier[i])
		paid := min(gain, l.counted[i])
		l.total[i] += gain - paid
		l.gain[i], l.counted[i], l.countedEarlier[i] = 0, 0, l.counted[i]-paid
	}
}
