package procfs

// The counters that a Census keeps. Those from /proc/PID/io come first.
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

// ledgerEntry splits a process's counters into its own, and those that also
// grow when it reaps a child. The kernel mixes the two for I/O.
type ledgerEntry struct{ own, pooled [counters]uint64 }

func entryOf(p *process, countOwn bool) ledgerEntry {
	var e ledgerEntry
	copy(e.pooled[:], p.io[:])
	copy(e.pooled[UserTicks:], p.stat.reaped.list())
	if countOwn {
		copy(e.own[UserTicks:], p.stat.own.list())
	}
	return e
}

func (e effort) list() []uint64 { return []uint64{e.user, e.system, e.minor, e.major} }

// ledger keeps totals that count everything once. When a parent reaps a child
// it gains all of the child's counters: the part that earlier scans counted is
// a debt against that gain, and the rest is new. That is how children too
// short-lived to be seen are counted.
type ledger struct {
	total [counters]uint64
	gain  [counters]uint64
	// A parent read just before it reaps shows the gain a scan late, so a debt
	// is carried once. After that the child is taken to have gone elsewhere.
	debt, oldDebt [counters]uint64
}

func (l *ledger) advance(from, to ledgerEntry) {
	for i := range counters {
		l.total[i] += to.own[i] - min(to.own[i], from.own[i])
		l.gain[i] += to.pooled[i] - min(to.pooled[i], from.pooled[i])
	}
}

// bequeath notes that a process has gone and that heir will gain its counters.
func (l *ledger) bequeath(gone ledgerEntry, heir *process) {
	for i := range counters {
		if i >= ioCounters || heir.readable {
			l.debt[i] += gone.own[i] + gone.pooled[i]
		}
	}
}

// settle ends a scan.
func (l *ledger) settle() {
	for i := range counters {
		gain := l.gain[i] - min(l.gain[i], l.oldDebt[i])
		paid := min(gain, l.debt[i])
		l.total[i] += gain - paid
		l.gain[i], l.debt[i], l.oldDebt[i] = 0, 0, l.debt[i]-paid
	}
}
