package summary

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/jobmon/jobmon/internal/logfile"
)

// sums is the buckets of one round. They hold integers, so that the order in
// which nodes are added changes nothing.
type sums struct {
	logfile.Round
	buckets []bucket
	used    atomic.Int64 // buckets past this many are empty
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

// laterLevel is a node's last part in a later sum.
type laterLevel struct {
	middle int64
	level
}

// newSums makes buckets as long as the shortest interval, and a second at most
// unless every interval is over ten: no sample then fills more than about ten.
func newSums(logs []*opening, buckets int64) *sums {
	g := &sums{buckets: make([]bucket, buckets)}
	g.Width = 1000
	switch shortest := slices.MinFunc(logs, func(a, b *opening) int { return cmp.Compare(a.interval, b.interval) }); {
	case shortest.interval > 10 && shortest.ticked:
		g.Width = int64(min(shortest.interval, 3600)) * 100
	default:
		for _, log := range logs {
			if log.interval > 0 && log.interval < 1 {
				g.Width = min(g.Width, max(int64(math.Round(log.interval*10)), 1)*100)
			}
		}
	}
	if !logs[0].ticked {
		g.Origin = logs[0].to%g.Width - g.Width
	}
	g.moveTo(slices.MinFunc(logs, func(a, b *opening) int { return cmp.Compare(a.from, b.from) }).from)
	return g
}

// moveTo begins an empty round.
func (g *sums) moveTo(time int64) {
	clear(g.buckets[:g.used.Swap(0)])
	g.First, g.End = g.Index(time), g.Index(time)+int64(len(g.buckets))
}

// add shares CPU time out by overlap. Memory is a level, so a bucket takes that of the window that holds its middle.
func (g *sums) add(t *track, s logfile.Slice) {
	index, middle := s.Index-g.First, g.Start(s.Index)+g.Width/2
	for used := g.used.Load(); used <= index; used = g.used.Load() {
		g.used.CompareAndSwap(used, index+1)
	}
	b := &g.buckets[index]
	b.cpuNsec.Add(uint64(math.Round(t.cpuPct * float64(s.To-s.From) * 1e4)))
	if s.From <= middle && middle < s.To {
		b.usual.move(level{}, t.level)
	}
	if s.To <= middle { // the reading is nearer to the end of the bucket before
		index, middle = index-1, middle-g.Width
	}
	if index >= 0 {
		if t.later.middle != middle {
			t.later = laterLevel{middle: middle}
		}
		g.buckets[index].later.move(t.later.level, t.level)
		t.later.level = t.level
	}
}

func (g *sums) raise(peaks *jobPeaks) {
	for i := range g.used.Load() {
		b := &g.buckets[i]
		peaks.cpuPct = max(peaks.cpuPct, float64(b.cpuNsec.Load())/1e4/float64(g.Width))
		b.usual.raise(&peaks.level)
		b.later.raise(&peaks.level)
	}
}
