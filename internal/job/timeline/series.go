package timeline

import (
	"math"

	"github.com/jobmon/jobmon/schema"
)

const (
	narrowestCell = 125 // milliseconds; doubling makes whole seconds of it
	fewestCells   = 8
	cellBytes     = 12
	seriesBytes   = 112
)

// A Series is one metric over time. A nil Series was never measured: its
// methods may be called, and find nothing.
type Series struct {
	strip    strip[bin]
	limit    float64
	latest   float64
	latestAt float64
	latestOf float64
	dips     *[]schema.Warning // a pointer keeps the many series without any small
}

type bin struct{ sum, weight, peak float32 }

func (b bin) plus(other bin) bin {
	switch {
	case b.weight == 0:
		return other
	case other.weight == 0:
		return b
	}
	return bin{b.sum + other.sum, b.weight + other.weight, max(b.peak, other.peak)}
}

// A Cell is a stretch of a series.
type Cell struct {
	// Known is false for a gap, which is not zero.
	Known bool
	// Mean is weighted by time, and is of the time that was measured.
	Mean float64
	// Peak is the highest sample.
	Peak float64
}

func (s *Series) add(w window, r reading, most int) {
	s.strip.widen(narrowestCell)
	if r.limit > 0 {
		s.limit = r.limit
	}
	if w.empty() {
		return
	}
	kept := w.rounded()
	s.strip.cover(kept.from, kept.to, most, func(width int64) int64 { return 2 * width })
	s.strip.spread(kept.from, kept.to, func(b *bin, seconds float64) {
		seconds *= float64(w.to-w.from) / float64(kept.to-kept.from)
		*b = b.plus(bin{float32(r.value * seconds), float32(seconds), float32(max(r.value, r.peak))})
	})
	s.latest, s.latestAt, s.latestOf = r.value, float64(w.to)/1000, r.weight
}

func (s *Series) width() int64 {
	if s == nil {
		return 0
	}
	return s.strip.width
}

// Limit is the value that stands for 100%, as last logged; 0 if there is none.
func (s *Series) Limit() float64 {
	if s == nil {
		return 0
	}
	return s.limit
}

// Latest returns the last value and its time, which is 0 if there is none.
func (s *Series) Latest() (value, at float64) {
	if s == nil {
		return 0, 0
	}
	return s.latest, s.latestAt
}

// LatestOf returns how many CPUs, GPUs or nodes the last value is the mean of.
func (s *Series) LatestOf() float64 {
	if s == nil {
		return 0
	}
	return s.latestOf
}

// Whole returns the series as one cell. Where the merged summary has the same value, show that one.
func (s *Series) Whole() Cell {
	var all gathered
	if s != nil {
		for _, b := range s.strip.cells {
			all.add(b)
		}
	}
	return all.cell()
}

// Cells divides the time from from to to into n cells of equal width.
func (s *Series) Cells(from, to float64, n int) []Cell {
	cells := make([]Cell, max(n, 0))
	if s == nil || n <= 0 || !(to > from) {
		return cells
	}
	columns := make([]gathered, n)
	perColumn := (to - from) * 1000 / float64(n)
	width := float64(s.strip.width) / perColumn
	for i, b := range s.strip.cells {
		left := (float64((s.strip.first+int64(i))*s.strip.width) - from*1000) / perColumn
		left, right := max(left, 0), min(left+width, float64(n))
		if b.weight == 0 || left >= right {
			continue
		}
		// A column takes the cells whose middle it holds, so that a spike is drawn
		// once, and the cell that holds its own middle, so that none is left out.
		home := min(int((left+right)/2), n-1)
		for at := int(left); float64(at) < right; at++ {
			if middle := float64(at) + 0.5; at == home || left <= middle && middle < right {
				columns[at].add(b)
			}
		}
	}
	for i, column := range columns {
		cells[i] = column.cell()
	}
	s.lowerDips(cells, from, to)
	return cells
}

type gathered struct{ sum, weight, peak float64 }

func (g *gathered) add(b bin) {
	if b.weight == 0 {
		return
	}
	if g.weight == 0 {
		g.peak = math.Inf(-1)
	}
	g.sum, g.weight, g.peak = g.sum+float64(b.sum), g.weight+float64(b.weight), max(g.peak, float64(b.peak))
}

func (g gathered) cell() Cell {
	if g.weight == 0 {
		return Cell{}
	}
	return Cell{Known: true, Mean: min(float64(float32(g.sum/g.weight)), g.peak), Peak: g.peak}
}
