package summary

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"
)

// grid is the buckets of one round. Its sums are integers, so that the order
// in which nodes are added changes nothing.
type grid struct {
	start, width, phase int64 // milliseconds
	buckets             []bucket
	used                atomic.Int64 // buckets past this many are empty
}

// bucket holds two sums of memory. A mark or the end takes a sample between
// ticks, so a node can have a later reading for a bucket than its usual one.
type bucket struct {
	cpuNsec      atomic.Uint64
	usual, later levelSum
}

type levelSum struct{ memory, working atomic.Uint64 }

// move replaces one node's part. The differences may wrap round, and the sums come right.
func (s *levelSum) move(from, to level) {
	s.memory.Add(to.memory - from.memory)
	s.working.Add(to.working - from.working)
}

func (s *levelSum) raise(peak *level) {
	peak.memory, peak.working = max(peak.memory, s.memory.Load()), max(peak.working, s.working.Load())
}

// poured is a node's last part in a later sum.
type poured struct {
	middle int64
	level
}

// newGrid makes buckets as long as the shortest interval, and a second at most
// unless every interval is over ten: no sample then fills more than about ten.
func newGrid(logs []*opening, buckets int64) *grid {
	g := &grid{width: 1000, buckets: make([]bucket, buckets)}
	switch shortest := slices.MinFunc(logs, func(a, b *opening) int { return cmp.Compare(a.interval, b.interval) }); {
	case shortest.interval > 10 && shortest.ticked:
		g.width = int64(min(shortest.interval, 3600)) * 100
	default:
		for _, log := range logs {
			if log.interval > 0 && log.interval < 1 {
				g.width = min(g.width, max(int64(math.Round(log.interval*10)), 1)*100)
			}
		}
	}
	if !logs[0].ticked {
		g.phase = logs[0].to % g.width
	}
	g.moveTo(slices.MinFunc(logs, func(a, b *opening) int { return cmp.Compare(a.from, b.from) }).from)
	return g
}

// moveTo begins an empty round.
func (g *grid) moveTo(time int64) {
	clear(g.buckets[:g.used.Swap(0)])
	g.start = time - ((time-g.phase)%g.width+g.width)%g.width
}

func (g *grid) end() int64 { return g.start + g.width*int64(len(g.buckets)) }

// pour moves as much of t's pending window as falls in this round into the
// buckets, and reports whether that was all. CPU time is shared out by overlap.
// Memory is a level, so a bucket takes that of the window that holds its middle.
func (g *grid) pour(t *track) bool {
	w, end := &t.pending, g.end()
	w.from = min(max(w.from, g.start), w.to) // a log that came late may begin in a round that is over
	for w.from < min(w.to, end) {
		index := (w.from - g.start) / g.width
		edge := g.start + index*g.width
		until, middle := min(w.to, edge+g.width), edge+g.width/2
		for used := g.used.Load(); used <= index; used = g.used.Load() {
			g.used.CompareAndSwap(used, index+1)
		}
		b := &g.buckets[index]
		b.cpuNsec.Add(uint64(math.Round(w.cpuPct * float64(until-w.from) * 1e4)))
		if w.from <= middle && middle < until {
			b.usual.move(level{}, w.level)
		}
		if until <= middle { // the reading is nearer to the end of the bucket before
			index, middle = index-1, middle-g.width
		}
		if index >= 0 {
			if t.poured.middle != middle {
				t.poured = poured{middle: middle}
			}
			g.buckets[index].later.move(t.poured.level, w.level)
			t.poured.level = w.level
		}
		w.from = until
	}
	return w.from == w.to
}

func (g *grid) raise(peaks *jobPeaks) {
	for i := range g.used.Load() {
		b := &g.buckets[i]
		peaks.cpuPct = max(peaks.cpuPct, float64(b.cpuNsec.Load())/1e4/float64(g.width))
		b.usual.raise(&peaks.level)
		b.later.raise(&peaks.level)
	}
}
