package timeline

import (
	"math"
	"slices"

	"github.com/jobmon/jobmon/internal/metric"
)

// totalCells is 1 MiB for each metric. The peak of a sum needs cells no longer
// than a sample, and these hold 18 hours of 1 s samples or 91 hours of 5 s ones.
const totalCells = 1 << 16

// total is one metric over all nodes.
type total = strip[pool]

type pool struct{ sum, weight float64 }

func (p pool) plus(other pool) pool { return pool{p.sum + other.sum, p.weight + other.weight} }

// widerTotal steps through the usual intervals, so that a sample fills whole cells.
func widerTotal(width int64) int64 {
	if width == 100 || width == 1000 {
		return 5 * width
	}
	return 2 * width
}

// totalWidth is the widest usual cell that samples of this interval fill.
func totalWidth(interval float64) int64 {
	tenths := int64(math.Round(min(interval, 3600) * 10))
	for _, width := range []int64{5000, 1000, 500} {
		if tenths > 0 && tenths*100%width == 0 {
			return width
		}
	}
	return 100
}

func (t *Timeline) addToTotals(w window, readings []reading, interval float64) {
	width := totalWidth(interval)
	t.totalsLock.Lock()
	defer t.totalsLock.Unlock()
	for m, r := range readings {
		if r.weight == 0 {
			continue
		}
		sum := &t.totals[m]
		sum.widen(width)
		sum.cover(w.from, w.to, totalCells, widerTotal)
		sum.spread(w.from, w.to, func(p *pool, seconds float64) {
			p.sum += r.value * r.weight * seconds
			p.weight += r.weight * seconds
		})
	}
}

// Total returns the job's series: at each moment, the mean over the nodes that
// reported then, so that a missing node is never a dip. CPU is in percent of
// those nodes' booked CPUs, a GPU metric is the mean GPU's, and the rest are the
// mean node's; so is the limit. A cell's peak is one that the nodes reached
// together. The latest value is of the nodes that are neither ended nor silent,
// if there are any. Core and App have no total.
func (t *Timeline) Total(m metric.ID) *Series {
	var nodes []*Node
	for _, n := range t.Nodes() {
		if n.Series(m) != nil {
			nodes = append(nodes, n)
		}
	}
	switch len(nodes) {
	case 0:
		return nil
	case 1:
		return nodes[0].Series(m)
	}
	sum := &t.totals[slices.Index(t.want.Metrics, m)]
	s := &Series{strip: strip[bin]{width: sum.width, first: sum.first, cells: make([]bin, len(sum.cells))}}
	for i, p := range sum.cells {
		if p.weight > 0 {
			s.strip.cells[i] = bin{float32(p.sum), float32(p.weight), float32(p.sum / p.weight)}
		}
	}
	for _, n := range nodes {
		s.latestAt = max(s.latestAt, n.Series(m).latestAt)
	}
	var limit, live, all pool
	for _, n := range nodes {
		own, weight := n.Series(m), n.weight(m.Metric())
		if own.limit > 0 {
			limit = limit.plus(pool{own.limit * weight, weight})
		}
		all = all.plus(pool{own.latest * weight, weight})
		if !n.Ended && s.latestAt-own.latestAt <= n.silentAfter() {
			live = live.plus(pool{own.latest * weight, weight})
		}
	}
	if live.weight == 0 {
		live = all
	}
	s.limit, s.latest, s.latestOf = limit.mean(), live.mean(), live.weight
	return s
}

func (p pool) mean() float64 {
	if p.weight == 0 {
		return 0
	}
	return p.sum / p.weight
}
