package sampler

import (
	"time"

	"github.com/jobmon/jobmon/cgroup"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/schema"
)

// The process scan reads about scanBudget processes a second, whatever their number.
const (
	scanBudget    = 16
	minScanPeriod = 5 * time.Second
	maxScanPeriod = 30 * time.Second
	// After startupPeriod, a job with more than fewProcs processes is scanned at most once in twice minScanPeriod.
	startupPeriod = 30 * time.Second
	fewProcs      = 24
)

// processes scans the job's processes: seldom where its cgroup gives CPU and
// memory, and at every reading where they come from here.
type processes struct {
	scanner *procfs.Scanner
	tree    *procfs.Tree
	usage   procfs.Usage
	failure string // why there is no usage

	since, next  time.Time
	last         time.Time // when the last scan was
	scanned      time.Time // and the last full one
	lastThorough time.Time // and the last thorough one
	programWindow
}

func (p *processes) open(fs procfs.FS, config Config) {
	p.scanner, p.tree = procfs.NewScanner(fs), procfs.NewTree(fs, config.Variable, config.Owner)
	p.scanner.Scripts = !config.disables(DisableScripts)
}

func (p *processes) due(now time.Time) bool { return !now.Before(p.next) }

// isNearest reports whether a scan at now is closer than the next scan to the time from+period.
func (p *processes) isNearest(period time.Duration, from, now time.Time) bool {
	return now.Sub(from) >= period-scanPeriod(p.usage.Procs, now.Sub(p.since))/2
}

// scanPeriod is shorter in the first seconds, when the job's processes are starting.
func scanPeriod(procs uint64, age time.Duration) time.Duration {
	period := min(max(time.Duration(procs)*time.Second/scanBudget, minScanPeriod), maxScanPeriod)
	if procs > fewProcs && age >= startupPeriod {
		period = max(period, 2*minScanPeriod)
	}
	if age < minScanPeriod {
		period = time.Duration(float64(period) * age.Seconds() / minScanPeriod.Seconds())
	}
	return period - min(period/20, 250*time.Millisecond) // so that a tick that comes a little early still scans
}

func (p *processes) scan(s *Sampler, now time.Time, full, exact, baseline bool) {
	if !s.enabled(schema.SourceProcesses) {
		p.failure = "the process scan is disabled"
		p.next = now.Add(maxScanPeriod)
		return
	}
	missing := func(source string, c cgroup.Controller) bool { return !s.config.disables(source) && !s.group.has(c) }
	if !full && !missing(schema.SourceCPU, cgroup.CPU) && !missing(schema.SourceMemory, cgroup.Memory) {
		return
	}
	thorough := exact || full && p.isNearest(eventsEvery, p.lastThorough, now)
	if thorough {
		p.lastThorough = now
	}
	p.usage = p.scanner.Scan(p.list(s, thorough), procfs.ScanOptions{
		Full: full, Thorough: thorough, Baseline: baseline, Memory: s.memory.needsProcesses(s), SinceLast: now.Sub(p.last),
	})
	p.last, p.interval = now, now.Sub(p.last)
	p.tree.Prune(p.scanner)
	if baseline || s.group.setupReadsLeft == setupReads {
		p.since = now
	}
	if full {
		p.scanned, p.next = now, now.Add(scanPeriod(p.usage.Procs, now.Sub(p.since)))
	}
}

func (p *processes) list(s *Sampler, thorough bool) []int {
	if s.group.listsProcesses() {
		p.failure = ""
		s.sources.set(s.group.source(schema.SourceProcesses, cgroup.Procs))
		if !s.InCgroup() {
			return nil
		}
		return s.group.reader.PIDs()
	}
	pids, err := p.tree.PIDs(thorough)
	if err != nil {
		p.failure = "processes cannot be listed: " + err.Error()
		s.sources.unavailable(schema.SourceProcesses, p.failure)
		return nil
	}
	p.failure = ""
	s.sources.set(treeSource(schema.SourceProcesses, s.group.whyNo("list of processes")))
	return pids
}

// follow scans before and after it adds root, so that only the earlier usage of the new processes is left out.
func (p *processes) follow(s *Sampler, root Root) {
	for _, pid := range root.Helpers {
		p.tree.Exclude(pid)
	}
	if p.failure != "" {
		return
	}
	p.scanner.Scan(p.list(s, false), procfs.ScanOptions{Memory: true, SinceLast: time.Since(p.last)})
	p.tree.AddRoot(root.PID)
	if !root.Counted {
		p.scanner.CountOnlyChildrenOf(root.PID)
	}
	p.usage = p.scanner.Scan(p.list(s, false), procfs.ScanOptions{Memory: true, Baseline: true})
}

func (p *processes) fill(sample *schema.Sample) {
	if p.failure != "" {
		return
	}
	u := &p.usage
	sample.NProcs, sample.NProcsUnreadable, sample.NThreads, sample.NOpenFDs = u.Procs, u.Unreadable, u.Threads, u.Descriptors
	sample.RSSBytesSum, sample.NRunnable, sample.NBlocked = u.RSSBytes, new(u.Runnable), new(u.Blocked)
	sample.MajorFaults, sample.MinorFaults = u.Totals[procfs.MajorFaults], u.Totals[procfs.MinorFaults]
	sample.IOReadBytes, sample.IOWriteBytes = u.Totals[procfs.ReadBytes], u.Totals[procfs.WriteBytes]
	sample.IOReadOps, sample.IOWriteOps = u.Totals[procfs.ReadCalls], u.Totals[procfs.WriteCalls]
	sample.IOReadSyscallBytes, sample.IOWriteSyscallBytes = new(u.Totals[procfs.ReadCallBytes]), new(u.Totals[procfs.WriteCallBytes])
}
