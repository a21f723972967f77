package timeline

import (
	"math"

	"github.com/jobmon/jobmon/internal/logfile"
)

// A strip is abutting cells on a grid that begins at the epoch, so that where a
// moment falls does not depend on what was read first. Times are in milliseconds.
type strip[C interface{ plus(C) C }] struct {
	width, first int64 // first is the grid's number for cells[0]
	cells        []C
}

// cover makes the strip hold the window in no more than most cells, stepping to wider ones as need be.
func (s *strip[C]) cover(from, to int64, most int, wider func(width int64) int64) {
	if len(s.cells) > 0 {
		from, to = min(from, s.first*s.width), max(to, (s.first+int64(len(s.cells)))*s.width)
	}
	width := s.width
	for (to-1)/width-from/width >= int64(most) {
		width = wider(width)
	}
	first, length := from/width, int((to-1)/width-from/width+1)
	if width == s.width && first == s.first && length <= cap(s.cells) && cap(s.cells) <= most {
		s.cells = s.cells[:length]
		return
	}
	s.regrid(width, first, make([]C, length, min(2*length, most)))
}

// widen makes the cells at least that wide.
func (s *strip[C]) widen(width int64) {
	if width > s.width && len(s.cells) > 0 {
		first, last := s.first*s.width/width, (s.first+int64(len(s.cells))-1)*s.width/width
		s.regrid(width, first, make([]C, last-first+1))
	}
	s.width = max(s.width, width)
}

func (s *strip[C]) regrid(width, first int64, cells []C) {
	for i, old := range s.cells {
		at := (s.first+int64(i))*s.width/width - first
		cells[at] = cells[at].plus(old)
	}
	s.width, s.first, s.cells = width, first, cells
}

// spread calls add for each cell that a covered window overlaps.
func (s *strip[C]) spread(from, to int64, add func(cell *C, seconds float64)) {
	for slice := range (logfile.Grid{Width: s.width}).Slices(from, to) {
		add(&s.cells[slice.Index-s.first], float64(slice.To-slice.From)/1000)
	}
}

// window is a stretch of time in milliseconds, after the epoch. It is empty only once it is clipped.
type window struct{ from, to int64 }

func (w window) empty() bool { return w.to <= w.from }

// rounded moves a long window's edges to those of the narrowest cells. A sample that is
// taken a few milliseconds late would otherwise set the peak of the cell after it.
func (w window) rounded() window {
	if w.to-w.from < 4*narrowestCell {
		return w
	}
	round := func(millis int64) int64 { return (millis + narrowestCell/2) / narrowestCell * narrowestCell }
	return window{round(w.from), round(w.to)}
}

func windowOf(end, seconds float64) window {
	const longest, latest = 1 << 16, 1e11 // seconds; more is damage
	to := max(int64(math.Round(min(end, latest)*1000)), 1)
	return window{max(to-max(int64(math.Round(min(seconds, longest)*1000)), 1), 0), to}
}
