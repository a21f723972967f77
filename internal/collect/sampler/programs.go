package sampler

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/jobmon/jobmon/internal/collect/procfs"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// topPrograms are listed by CPU time, and as many by memory.
	topPrograms = 5
	// freshScan is how old a scan may be and still end a window, so that many marks do not cause many scans.
	freshScan = 100 * time.Millisecond
)

// programs ends the current window, if that is due. A window ends at a scan, so that a program's usage
// is counted in the window in which it happened.
func (p *processes) programs(s *Sampler, occasion Occasion) *schema.Programs {
	if occasion != Tick && s.now.Sub(p.scanned) >= freshScan {
		s.read(s.now, true, false)
	}
	due := p.scanned.Equal(s.now) && p.isNearest(eventsEvery, p.windowBegan, s.now)
	if p.failure != "" || !p.scanned.After(p.windowBegan) && occasion != End || occasion == Tick && !due {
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
		return cmp.Or(cmp.Compare(b.Peak.RSSBytes, a.Peak.RSSBytes), cmp.Compare(a.Name, b.Name))
	}
	slices.SortFunc(all, byMemory)
	largest := slices.Clone(all[:min(len(all), topPrograms)])
	slices.SortStableFunc(all, func(a, b procfs.Program) int { return cmp.Compare(b.Ticks, a.Ticks) })
	chosen := []schema.Program{}
	for i, p := range all {
		if i < topPrograms && p.Ticks > 0 || slices.Contains(largest, p) {
			chosen = append(chosen, schema.Program{
				Name:         strings.ToValidUTF8(p.Name, "\uFFFD"), // the kernel's cut can split a character
				CPUSec:       metric.Round(float64(p.Ticks)*procfs.NsecPerTick/1e9, 2),
				RSSPeakBytes: p.Peak.RSSBytes, ProcsPeak: p.Peak.Procs, ThreadsPeak: p.Peak.Threads,
			})
		}
	}
	return chosen
}
