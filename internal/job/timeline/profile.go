package timeline

import (
	"github.com/jobmon/jobmon/internal/cpukind"
	"github.com/jobmon/jobmon/schema"
)

// kindStrip is the CPU time of each kind of code, over time.
type kindStrip struct{ strip[kindBin] }

type kindBin [cpukind.Count]float32

func (b kindBin) plus(other kindBin) kindBin { //nolint:unused // strip calls it, through its type parameter
	for kind := range b {
		b[kind] += other[kind]
	}
	return b
}

func (s *kindStrip) add(w window, used cpukind.Seconds, most int) {
	s.widen(narrowestCell)
	s.cover(w.from, w.to, most, func(width int64) int64 { return 2 * width })
	s.spread(w.from, w.to, func(b *kindBin, seconds float64) {
		for kind := range b {
			b[kind] += float32(used[kind] * seconds * 1000 / float64(w.to-w.from))
		}
	})
}

func (n *Node) addProfile(event *schema.ProfileWindow) {
	t := n.timeline
	w := t.clip(windowOf(event.T, event.DtSec))
	if !t.want.Kinds || len(event.Files) == 0 || w.empty() {
		return
	}
	used := cpukind.Split(event)
	if t.Detailed() {
		n.kinds.add(w, used, t.want.Cells)
	}
	t.totalsLock.Lock()
	defer t.totalsLock.Unlock()
	t.kinds.add(w, used, t.want.Cells)
}

// series weights each cell by its CPU time.
func (s *kindStrip) series(kind cpukind.Kind) *Series {
	shares, seen := &Series{strip: strip[bin]{width: s.width, first: s.first, cells: make([]bin, len(s.cells))}}, false
	for i, cell := range s.cells {
		var total float32
		for _, seconds := range cell {
			total += seconds
		}
		if total > 0 {
			shares.strip.cells[i], seen = bin{sum: 100 * cell[kind], weight: total, peak: 100 * cell[kind] / total}, seen || cell[kind] > 0
		}
	}
	if !seen {
		return nil
	}
	return shares
}

// Kind returns a kind of code's share of the job's CPU time, in percent, or nil if it had none.
func (t *Timeline) Kind(kind cpukind.Kind) *Series { return t.kinds.series(kind) }

// Kind is [Timeline.Kind] for one node. It is kept only where the Timeline is detailed.
func (n *Node) Kind(kind cpukind.Kind) *Series { return n.kinds.series(kind) }
