package summary

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/base/sorting"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// The thresholds of a steady climb, which docs/reference/advice.md lists.
const (
	// It lasts this long. A job that still runs gets longer, since it may only be reading its input.
	shortestClimbSec, shortestOpenClimbSec = 20, 60
	// It covers over half the run, or this long and ends well above all earlier levels.
	longClimbSec = 1800
	// It rises by this much, and by this share of its last level or by all the room that is left.
	leastRiseBytes, leastRiseShare = 64 << 20, 0.1
	// Each of its parts rises by this share of their mean, and its second half by this share of its first.
	climbParts, leastPartShare, leastHalfShare = 6, 0.35, 0.7
	// Any curve looks straight in a small part of a run, so there it must be straighter.
	leastLateHalfShare = 0.9

	growthCells    = 96
	growthPrograms = 4
)

// growthFold keeps a coarse history of one segment's memory, to find a steady climb in it.
type growthFold struct {
	attempt         int
	began, widthSec float64
	// lows has the lowest reading in each cell, which a garbage collector's saw teeth do not raise.
	lows     []reading
	programs []programHistory
	limit    float64
	// killed is the climb that an OOM kill ended.
	killed *schema.MemoryGrowth
}

// reading is small, since every node of a long job has a hundred.
type reading struct{ sec, bytes float32 }

type programHistory struct {
	name string
	rss  []reading // thinned out as it grows
}

func (g *growthFold) add(r *logfile.Record) {
	if r.Begins {
		if r.Segment.Attempt() != g.attempt {
			g.killed = nil
		}
		*g = growthFold{attempt: r.Segment.Attempt(), began: r.Segment.Start.T, widthSec: 1, killed: g.killed}
	}
	switch event := r.Value.(type) {
	case *schema.Sample:
		g.limit = nodeMemoryLimit(&r.Segment.Start)
		if r.Window.Increase(metric.OOMKills) > 0 && g.killed == nil {
			if found := g.climb(shortestClimbSec); found != nil && event.T-found.End <= max(3*g.widthSec, 3*r.Window.DtSec, 10) {
				g.killed, found.Killed, found.Program = found, true, g.grower(found)
			}
		}
		if event.MemWorkingBytes != nil || metric.Inherited(event) {
			g.addReading(reading{float32(event.T - g.began), float32(opt.Or(event.MemWorkingBytes, event.RSSBytesSum) + event.SwapBytes)})
		}
	case *schema.Programs:
		for _, p := range event.Programs {
			g.addProgram(p.Label(), reading{float32(event.T - g.began), float32(p.RSSPeakBytes)})
		}
	}
}

// nodeMemoryLimit returns 0 if the node's own limit is unknown.
func nodeMemoryLimit(start *schema.Start) float64 {
	if !start.BookedMemIsPerNode && opt.Or(start.NumNodes, 1) > 1 {
		return 0
	}
	return float64(start.BookedMemBytes)
}

func (g *growthFold) addReading(r reading) {
	if g.lows = g.withReading(g.lows, r); len(g.lows) < growthCells {
		return
	}
	g.widthSec *= 2
	wider := g.lows[:0]
	for _, low := range g.lows {
		wider = g.withReading(wider, low)
	}
	g.lows = wider
}

func (g *growthFold) withReading(lows []reading, r reading) []reading {
	last := len(lows) - 1
	if last < 0 || int64(float64(r.sec)/g.widthSec) != int64(float64(lows[last].sec)/g.widthSec) {
		return append(lows, r)
	}
	if r.bytes <= lows[last].bytes {
		lows[last] = r
	}
	return lows
}

// addProgram follows the programs that were largest when last seen.
func (g *growthFold) addProgram(name string, r reading) {
	size := func(p programHistory) float32 {
		if latest := p.rss[len(p.rss)-1]; latest.sec >= r.sec/2 {
			return latest.bytes
		}
		return 0 // it ended long ago
	}
	i := slices.IndexFunc(g.programs, func(p programHistory) bool { return p.name == name })
	if i < 0 {
		g.programs = append(g.programs, programHistory{name, []reading{r}})
		sorting.Stable(g.programs, func(a, b programHistory) int { return cmp.Compare(size(b), size(a)) })
		g.programs = g.programs[:min(len(g.programs), growthPrograms)]
		return
	}
	p := &g.programs[i]
	if n := len(p.rss); n > 1 && p.rss[n-1].sec-p.rss[n-2].sec < r.sec/8 { // so that they get further apart with time
		p.rss = p.rss[:n-1]
	}
	if p.rss = append(p.rss, r); len(p.rss) > 16 {
		p.rss = slices.Delete(p.rss, 0, 1)
	}
}

// result returns the segment's climb, or nil.
func (g *growthFold) result(segment *logfile.Segment) *schema.MemoryGrowth {
	found, leastSec := opt.Copy(g.killed), float64(shortestClimbSec)
	if segment.End == nil {
		leastSec = shortestOpenClimbSec
	}
	if found == nil {
		found = g.climb(leastSec)
	}
	if found == nil {
		return nil
	}
	found.Program = cmp.Or(found.Program, g.grower(found))
	ongoing := segment.End == nil && !found.Killed && found.End >= g.began+float64(g.lows[len(g.lows)-1].sec)-0.01
	if ongoing && g.limit > 0 {
		found.LimitAt = new(metric.Round(found.End+max(g.limit-float64(found.EndBytes), 0)/found.BytesPerSec, 0))
	}
	return found
}

// climb looks for one that lasts until now, or until the fall from the highest level.
func (g *growthFold) climb(leastSec float64) *schema.MemoryGrowth {
	if len(g.lows) <= 2*climbParts {
		return nil
	}
	if found := g.climbIn(g.lows, leastSec); found != nil {
		return found
	}
	end := slices.Index(g.lows, slices.MaxFunc(g.lows, func(a, b reading) int { return cmp.Compare(a.bytes, b.bytes) }))
	// A level that holds after the peak belongs to it, or a ramp that levels off would be a climb.
	for held := 0.9 * g.lows[end].bytes; end+1 < len(g.lows) && g.lows[end+1].bytes >= held; {
		end++
	}
	return g.climbIn(g.lows[:end+1], leastSec)
}

// climbIn returns the longest steady climb that ends with the last of the readings.
func (g *growthFold) climbIn(lows []reading, leastSec float64) *schema.MemoryGrowth {
	floor := slices.Clone(lows) // what memory never again fell below
	for i := len(floor) - 2; i >= 0; i-- {
		floor[i].bytes = min(floor[i].bytes, floor[i+1].bytes)
	}
	last, runSec := floor[len(floor)-1], float64(g.lows[len(g.lows)-1].sec)
	var earlier float32
	for i, first := range floor[:max(len(floor)-2*climbParts, 0)] {
		seconds, rise := float64(last.sec-first.sec), float64(last.bytes-first.bytes)
		earlier = max(earlier, lows[i].bytes)
		long, halfShare := seconds > runSec/2, float32(leastHalfShare)
		if !long {
			long, halfShare = seconds >= longClimbSec && float64(last.bytes-earlier) >= rise/2, leastLateHalfShare
		}
		large := rise >= leastRiseShare*float64(last.bytes) || g.limit > 0 && rise >= g.limit-float64(last.bytes)
		if seconds >= leastSec && long && large && rise >= leastRiseBytes && isSteady(floor[i:], halfShare) {
			return &schema.MemoryGrowth{
				Nodes: 1, Start: metric.Round(g.began+float64(first.sec), 3), End: metric.Round(g.began+float64(last.sec), 3),
				StartBytes: uint64(first.bytes), EndBytes: uint64(last.bytes), BytesPerSec: metric.Round(rise/seconds, 3),
			}
		}
	}
	return nil
}

// isSteady also requires that the first readings rise like the rest, so that neither a level stretch nor a program's start counts toward the rate.
func isSteady(floor []reading, halfShare float32) bool {
	first, last := floor[0], floor[len(floor)-1]
	rise := func(fromShare, toShare float32) float32 {
		at := func(share float32) float32 { return valueAt(floor, first.sec+share*(last.sec-first.sec)) }
		return at(toShare) - at(fromShare)
	}
	mean := rise(0, 1) / climbParts
	for part := float32(0); part < climbParts; part++ {
		if rise(part/climbParts, (part+1)/climbParts) < leastPartShare*mean {
			return false
		}
	}
	start := rise(0, 1.0/climbParts)
	return rise(0.5, 1) >= halfShare*rise(0, 0.5) && start <= 1.2*max(mean, rise(1.0/climbParts, 2.0/climbParts))
}

// valueAt interpolates between readings, of which there is at least one.
func valueAt(readings []reading, sec float32) float32 {
	i, _ := slices.BinarySearchFunc(readings, sec, func(r reading, sec float32) int { return cmp.Compare(r.sec, sec) })
	if i == 0 || i == len(readings) {
		return readings[max(i-1, 0)].bytes
	}
	a, b := readings[i-1], readings[i]
	return a.bytes + (b.bytes-a.bytes)*(sec-a.sec)/(b.sec-a.sec)
}

// grower returns the program that rose most during a climb, if that is half of it. A program is taken to begin at zero.
func (g *growthFold) grower(climb *schema.MemoryGrowth) (name string) {
	from, to := float32(climb.Start-g.began), float32(climb.End-g.began)
	most := float32(climb.EndBytes-climb.StartBytes) / 2
	for _, p := range g.programs {
		if p.rss[0].sec > to+60 || p.rss[len(p.rss)-1].sec < from {
			continue
		}
		// Each reading is the peak of a window that ends then, so the first after the climb has its top.
		after, _ := slices.BinarySearchFunc(p.rss, to, func(r reading, sec float32) int { return cmp.Compare(r.sec, sec) })
		during := p.rss[:min(after+1, len(p.rss))]
		top, base := slices.MaxFunc(during, func(a, b reading) int { return cmp.Compare(a.bytes, b.bytes) }), valueAt(during, from)
		// Its first reading may have been taken far into the climb.
		if len(during) == 1 {
			base = min(base, float32(climb.StartBytes))
		} else if first := during[0]; first.sec > from && top.sec > first.sec {
			base = max(first.bytes-(top.bytes-first.bytes)*(first.sec-from)/(top.sec-first.sec), 0)
		}
		if top.bytes-base > most {
			name, most = p.name, top.bytes-base
		}
	}
	return name
}

// moreUrgent returns the climb to report for two sets of nodes, either of which may have none.
func moreUrgent(a, b *schema.MemoryGrowth) *schema.MemoryGrowth {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	nodes := a.Nodes + b.Nodes
	const never = 1e18
	if b.Killed && !a.Killed || b.Killed == a.Killed && cmp.Or(cmp.Compare(opt.Or(b.LimitAt, never), opt.Or(a.LimitAt, never)), cmp.Compare(a.BytesPerSec, b.BytesPerSec)) < 0 {
		a = b
	}
	a.Nodes = nodes
	return a
}
