package summary

import (
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/jobmon/jobmon/internal/logfile"
)

// A unitKind is a set of peers: parts of a job that should all be about as busy.
type unitKind int

const (
	nodeCPUs unitKind = iota // each node's busy CPUs
	nodeGPUs                 // the mean of each node's GPUs, from 0 to 1
	eachGPU
	unitKinds
)

const (
	peerCellMillis = 10_000
	maxPeerCells   = 4096
)

// moments add up the levels of many units over time. They are integers, so that the order in which nodes are added changes nothing.
type moments struct{ millis, sum, squares int64 }

func momentsOf(level float64, millis int64) moments {
	return moments{millis, int64(math.Round(level * float64(millis))), int64(math.Round(level * level * float64(millis)))}
}

func (m moments) plus(other moments, sign int64) moments {
	return moments{m.millis + sign*other.millis, m.sum + sign*other.sum, m.squares + sign*other.squares}
}

func (m moments) mean() float64 { return float64(m.sum) / float64(max(m.millis, 1)) }

// evenness is 1 if all units are equally busy. If some are and the rest are idle, it is their share.
func (m moments) evenness() float64 { return m.mean() * float64(m.sum) / float64(max(m.squares, 1)) }

// peerLevels is how busy all units of one kind were, over time. Its cells double in width
// as the job gets longer, so its size depends on neither the job's length nor its nodes.
type peerLevels struct {
	lock      sync.Mutex
	doublings int
	cells     map[int64]moments
}

func (p *peerLevels) grid() logfile.Grid { return logfile.Grid{Width: peerCellMillis << p.doublings} }

func (p *peerLevels) add(from, to int64, level float64) {
	p.lock.Lock()
	defer p.lock.Unlock()
	if p.cells == nil {
		p.cells = map[int64]moments{}
	}
	for s := range (logfile.Grid{Width: peerCellMillis}).Slices(from, to) { // so that rounding does not depend on the width
		index := s.Index >> p.doublings
		p.cells[index] = p.cells[index].plus(momentsOf(level, s.To-s.From), 1)
	}
	for ; len(p.cells) > maxPeerCells; p.doublings++ {
		wider := make(map[int64]moments, maxPeerCells)
		for index, cell := range p.cells {
			wider[index>>1] = wider[index>>1].plus(cell, 1)
		}
		p.cells = wider
	}
}

// peerTotals are the running totals of a [peerLevels].
type peerTotals struct {
	logfile.Grid
	indexes []int64
	before  []moments // each index, and one more for all
}

func (p *peerLevels) totals() peerTotals {
	t := peerTotals{Grid: p.grid(), indexes: slices.Sorted(maps.Keys(p.cells)), before: make([]moments, 1, len(p.cells)+1)}
	for i, index := range t.indexes {
		t.before = append(t.before, t.before[i].plus(p.cells[index], 1))
	}
	return t
}

// within adds up the cells that lie wholly between two times, and returns their length too.
func (t peerTotals) within(from, to int64) (all moments, millis int64) {
	first, end := t.Index(from+t.Width-1), t.Index(to)
	if end <= first {
		return moments{}, 0
	}
	i, _ := slices.BinarySearch(t.indexes, first)
	j, _ := slices.BinarySearch(t.indexes, end)
	return t.before[j].plus(t.before[i], -1), (end - first) * t.Width
}
