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

// moments add up the levels of many units over time. They are whole numbers, of milliseconds and
// percent, so that the order in which nodes are added changes nothing.
type moments struct{ millis, sum, squares float64 }

// momentsOf returns those of one millisecond at a level.
func momentsOf(level float64) moments {
	pct := math.Round(100 * level)
	return moments{1, pct, pct * pct}
}

func (m moments) plus(other moments, times float64) moments {
	return moments{m.millis + times*other.millis, m.sum + times*other.sum, m.squares + times*other.squares}
}

func (m moments) mean() float64 { return m.sum / max(m.millis, 1) / 100 }

// evenness is 1 if all units are equally busy. If some are and the rest are idle, it is their share.
func (m moments) evenness() float64 { return m.sum * m.sum / max(m.millis*m.squares, 1) }

// peerLevels is how busy all units of one kind were, over time. Its cells double in width
// as the job gets longer, so its size depends on neither the job's length nor its nodes.
type peerLevels struct {
	lock  sync.Mutex
	width int64
	cells map[int64]moments
}

func (p *peerLevels) grid() logfile.Grid { return logfile.Grid{Width: max(p.width, peerCellMillis)} }

// add takes the sum of some units' moments for one millisecond. Cells far narrower than a log's interval would only cost time.
func (p *peerLevels) add(from, to int64, each moments, intervalSec float64) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for p.cells == nil || 4*p.grid().Width <= logfile.Millis(min(intervalSec, 3600)) {
		p.widen()
	}
	for s := range p.grid().Slices(from, to) {
		p.cells[s.Index] = p.cells[s.Index].plus(each, float64(s.To-s.From))
	}
	for len(p.cells) > maxPeerCells {
		p.widen()
	}
}

func (p *peerLevels) widen() {
	wider := make(map[int64]moments, len(p.cells))
	for index, cell := range p.cells {
		wider[index>>1] = wider[index>>1].plus(cell, 1)
	}
	p.cells, p.width = wider, max(2*p.width, peerCellMillis)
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
