package report

import (
	"math"
	"strconv"

	"github.com/jobmon/jobmon/internal/job/timeline"
)

// gap is the height of a column in which nothing was measured.
const gap = math.MinInt

// A scale turns values into whole pixels from the top of a strip.
type scale struct {
	low, high float64 // the values at base, and at reach from it
	base      int
	reach     int // negative is upwards
}

// y keeps a value that is small but not zero visible.
func (s scale) y(value float64) int {
	part := min(max((value-s.low)/(s.high-s.low), 0), 1)
	pixels := math.Round(part * math.Abs(float64(s.reach)))
	if part > 0.002 {
		pixels = max(pixels, 1)
	}
	return s.base + int(math.Copysign(pixels, float64(s.reach)))
}

// heights returns the y position of one value of each cell.
func (s scale) heights(cells []timeline.Cell, valueOf func(i int, c timeline.Cell) float64) []int {
	ys := make([]int, len(cells))
	for i, c := range cells {
		if ys[i] = gap; c.Known {
			ys[i] = s.y(valueOf(i, c))
		}
	}
	return ys
}

func mean(_ int, c timeline.Cell) float64 { return c.Mean }

func peak(_ int, c timeline.Cell) float64 { return c.Peak }

// runs calls each for every run of equal values.
func runs(values []int, each func(value, start, length int)) {
	for start, end := 0, 0; start < len(values); start = end {
		for end < len(values) && values[end] == values[start] {
			end++
		}
		each(values[start], start, end-start)
	}
}

// path is SVG's path data.
type path []byte

func (p path) add(command byte, numbers ...int) path {
	p = append(p, command)
	for i, n := range numbers {
		if i > 0 && n >= 0 {
			p = append(p, ' ')
		}
		p = strconv.AppendInt(p, int64(n), 10)
	}
	return p
}

// area is filled between the heights and base. It is empty if they are all at base.
func area(ys []int, base int) string {
	var p path
	inside := false
	runs(ys, func(y, start, length int) {
		if y == gap || y == base {
			if inside {
				p = p.add('V', base)
			}
			inside = false
			return
		}
		if !inside {
			p = p.add('M', start, base)
		}
		p, inside = p.add('V', y).add('h', length), true
	})
	if inside {
		p = p.add('V', base)
	}
	return string(p)
}

// line steps from height to height, and breaks at a gap.
func line(ys []int) string {
	var p path
	inside := false
	runs(ys, func(y, start, length int) {
		switch {
		case y == gap:
		case inside:
			p = p.add('V', y).add('h', length)
		default:
			p = p.add('M', start, y).add('h', length)
		}
		inside = y != gap
	})
	return string(p)
}
