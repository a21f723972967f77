package text

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/schema"
)

// axis draws a time axis that is cells columns wide. Each label is centred on its time.
func (s Screen) axis(seconds float64, cells int) string {
	line := slices.Repeat([]rune(s.glyphs("─", "-")), cells)
	write := func(at int, text string) { copy(line[at:], []rune(text)) }
	end := " " + shortTime(seconds)
	if len(end)+len("0 ") > cells {
		return string(line)
	}
	write(0, "0 ")
	write(cells-len(end), end)
	step := roundStep(seconds * 9 / float64(cells))
	for at, free := step, len("0 -"); at < seconds; at += step {
		label := " " + shortTime(at) + " "
		if left := int(math.Round(at/seconds*float64(cells) - float64(len(label))/2)); left >= free && left+len(label) < cells-len(end) {
			write(left, label)
			free = left + len(label) + 1
		}
	}
	return string(line)
}

func roundStep(least float64) float64 {
	for _, step := range []float64{1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 2 * 3600, 3 * 3600, 6 * 3600, 12 * 3600} {
		if step >= least {
			return step
		}
	}
	return math.Ceil(least/86400) * 86400
}

// shortTime is human.Seconds without a part that is zero.
func shortTime(seconds float64) string {
	text := human.Seconds(seconds)
	if seconds >= 59.5 && (strings.HasSuffix(text, "m00s") || strings.HasSuffix(text, "h00m")) {
		return text[:len(text)-len("00s")]
	}
	return text
}

// lane names each phase where it begins, as far as there is room. Of several that begin in one cell, the last is named.
func (s Screen) lane(phases []schema.Phase, from, to float64, cells int) string {
	var line strings.Builder
	column := func(i int) int {
		if i == len(phases) {
			return cells
		}
		return int(min(max(math.Round((phases[i].Start-from)/(to-from)*float64(cells)), 0), float64(cells)))
	}
	used := 0
	for i, phase := range phases {
		left, right := max(column(i), used), column(i+1)
		if left < right {
			name := s.safe(phase.Name)
			name = name[:fitting(letters(name), right-left-1)]
			fmt.Fprint(&line, spaces(left-used), s.paint(faint, s.glyphs("│", "|")), name, padding(name, right-left-1))
			used = right
		}
	}
	return line.String() + spaces(cells-used)
}
