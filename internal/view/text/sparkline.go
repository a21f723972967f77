package text

import (
	"math"
	"strings"

	"github.com/jobmon/jobmon/internal/job/timeline"
)

const minCells, maxCells = 10, 80

// heights never reach the top of a line, so that rows stay apart.
func (s Screen) heights() []rune { return []rune(s.glyphs("▁▂▃▄▅▆▇", "_.:-=*#")) }

// shades run from purple to green, and are all of a middle lightness, which shows on dark and on light.
func shades() []style { return []style{"38;5;133", "38;5;69", "38;5;38", "38;5;36", "38;5;70"} }

// sparkline draws each cell's peak as its height and its mean as its colour, on a scale from 0 to full.
func (s Screen) sparkline(cells []timeline.Cell, full float64) string {
	heights, shades := s.heights(), shades()
	share := func(value float64) float64 {
		if value > 0 && full > 0 {
			return min(value/full, 1)
		}
		return 0
	}
	var line, run strings.Builder
	shade := plain
	for _, cell := range cells {
		glyph, next := ' ', plain
		if cell.Known {
			glyph = heights[int(math.Round(share(cell.Peak)*float64(len(heights)-1)))]
			next = shades[min(int(share(cell.Mean)*float64(len(shades))), len(shades)-1)]
		}
		if next != shade {
			line.WriteString(s.paint(shade, run.String()))
			run.Reset()
		}
		shade = next
		run.WriteRune(glyph)
	}
	return line.String() + s.paint(shade, run.String())
}

// key explains a sparkline, in as many words as there is room for; "" if there is none.
func (s Screen) key(room int) string {
	ramp := ""
	for _, shade := range shades() {
		ramp += s.paint(shade, s.glyphs("▄", "#"))
	}
	ramp = s.paint(faint, ", 0 ") + ramp + s.paint(faint, " 100%")
	for _, key := range [][2]string{{"height: peak, 0 to 100% of the booking", ramp}, {"height: peak", ramp}, {"height: peak", ""}} {
		if text := s.paint(faint, key[0]+when(s.Colour, "; colour: mean")) + when(s.Colour, key[1]); widthOf(unpainted(text)) <= room {
			return text
		}
	}
	return ""
}
