package sampler

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// DisableScripts is the name that leaves out interpreters' scripts, so that no command line is read for them.
const DisableScripts = "scripts"

const (
	// topPrograms are listed by CPU time, and as many by memory.
	topPrograms = 5
	// freshScan is how old a scan may be and still end a window, so that many marks do not cause many scans.
	freshScan = 100 * time.Millisecond
	// A program is at work if it uses this share of a core.
	workingShare = 0.05
)

// programWindow is the state that places the ends of the programs' windows. A window also ends when another
// program becomes the busiest, and a scan is brought forward for that, so that stages have sharp edges.
type programWindow struct {
	windowBegan            time.Time
	interval               time.Duration // between the last two scans
	busiest                [2]string     // its name and script; empty if none is at work
	earlyScans, earlyEnds  allowance
	creditedNsec, readNsec uint64 // the job's CPU time at the last scan, and its cgroup's at the last reading
	readAt                 time.Time
}

// allowance lets something happen in a burst, and then about once in eventsEvery.
type allowance struct{ spentUntil time.Time }

func (a *allowance) take(now time.Time) bool {
	const burst = 16
	if a.spentUntil.Sub(now) > (burst-1)*eventsEvery {
		return false
	}
	a.spentUntil = now.Add(max(a.spentUntil.Sub(now), 0) + eventsEvery)
	return true
}

// haveChanged reports whether a scan should come early: a busy process has ended, or an unknown one is at work.
func (p *processes) haveChanged(s *Sampler) bool {
	nsec := s.group.stats.CPUNsec
	if p.failure != "" || !nsec.OK {
		return false
	}
	ended, explained, complete := p.scanner.Poll(s.now.Sub(p.last))
	used := time.Duration(nsec.N - min(nsec.N, p.readNsec))
	unknown := complete && used-explained > max(used/2, s.now.Sub(p.readAt)/4, 50*time.Millisecond)
	return (ended || unknown) && p.earlyScans.take(s.now)
}

// creditEnded is called at each reading, once the job's CPU time is known.
func (p *processes) creditEnded(s *Sampler) {
	if p.readNsec, p.readAt = s.group.stats.CPUNsec.N, s.now; p.last.Equal(s.now) {
		p.scanner.CreditEnded(time.Duration(s.cpu.totalNsec - p.creditedNsec))
		p.creditedNsec = s.cpu.totalNsec
	}
}

// busiestHasChanged is called once after each tick's scan.
func (p *processes) busiestHasChanged(now time.Time) bool {
	var busiest [2]string
	if name, script, used := p.scanner.Busiest(); used.Seconds() >= workingShare*p.interval.Seconds() {
		busiest = [2]string{name, script}
	}
	before := p.busiest
	p.busiest = busiest
	return before != busiest && before[0] != "" && p.earlyEnds.take(now) // the samples show when idleness ends
}

// programs ends the current window, if that is due. A window ends at a scan, so that a program's usage
// is counted in the window in which it happened.
func (p *processes) programs(s *Sampler, occasion Occasion) *schema.Programs {
	if occasion != Tick && s.now.Sub(p.scanned) >= freshScan {
		s.read(s.now, true, false)
	}
	due := p.last.Equal(s.now) && p.busiestHasChanged(s.now) || p.scanned.Equal(s.now) && p.isNearest(eventsEvery, p.windowBegan, s.now)
	if p.failure != "" || !p.last.After(p.windowBegan) && occasion != End || occasion == Tick && !due {
		return nil
	}
	event := &schema.Programs{
		Event: schema.EventPrograms, T: UnixSeconds(s.now), DtSec: metric.Round(s.now.Sub(p.windowBegan).Seconds(), 3),
		Programs: top(p.scanner.TakePrograms()),
	}
	p.windowBegan = s.now
	return event
}

// top returns the busiest programs, then those others that are the largest.
func top(all []procfs.Program) []schema.Program {
	byMemory := func(a, b procfs.Program) int {
		return cmp.Or(cmp.Compare(b.Peak.RSSBytes, a.Peak.RSSBytes), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Script, b.Script))
	}
	sorting.Stable(all, byMemory)
	largest := slices.Clone(all[:min(len(all), topPrograms)])
	sorting.Stable(all, func(a, b procfs.Program) int { return cmp.Compare(b.Ticks, a.Ticks) })
	chosen := []schema.Program{}
	for i, p := range all {
		if i < topPrograms && p.Ticks > 0 || slices.Contains(largest, p) || metric.IsAlwaysListed(p.Name, p.Runtime) {
			chosen = append(chosen, schema.Program{
				Name:         strings.ToValidUTF8(p.Name, "\uFFFD"), // the kernel's cut can split a character
				Script:       p.Script,
				CPUSec:       metric.Round(float64(p.Ticks)*procfs.NsecPerTick/1e9, 2),
				RSSPeakBytes: p.Peak.RSSBytes, ProcsPeak: p.Peak.Procs, ThreadsPeak: p.Peak.Threads,
				AffinityCPUs: metric.Round(p.AffinityCPUs(), 1), WaitingPct: math.Ceil(100 * p.WaitingShare), Runtime: p.Runtime,
			})
		}
	}
	return chosen
}
