package report

import (
	"math"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
)

const (
	absent       = "n/a"
	digits       = "0123456789"
	maxTextRunes = 600 // runes; a message of ours is shorter
	maxNameRunes = 120
)

// text is for every string on the page that may contain a user's text. The template escapes markup.
// This escapes characters that could reorder a line, and limits the length.
func text(s string) string { return human.Clip(s, maxTextRunes) }

// name is text for what is repeated, or has little room.
func name(s string) string { return human.Clip(s, maxNameRunes) }

// Grouped puts commas in the large numbers of a text of ours. It is not for a user's text, an id or a date.
func Grouped(text string) string {
	var out strings.Builder
	for i := range len(text) {
		out.WriteByte(text[i])
		before, after := strings.TrimRight(text[:i+1], digits), text[i+1:]
		following := len(after) - len(strings.TrimLeft(after, digits))
		if len(before) <= i && following > 0 && following%3 == 0 && !strings.HasSuffix(before, ".") {
			out.WriteByte(',')
		}
	}
	return out.String()
}

// A unit formats a value.
type unit func(float64) string

func size(bytes float64) string { return human.Bytes(uint64(min(max(bytes, 0), 1<<63))) }

func rate(bytes float64) string { return size(bytes) + "/s" }

func watts(w float64) string { return human.Number(w) + " W" }

func celsius(c float64) string { return human.Number(c) + " °C" }

func perSecond(x float64) string { return human.AnyNumber(x) + "/s" }

// orAbsent formats a value, or returns n/a if it was not measured.
func orAbsent[N uint64 | float64](value *N, as unit) string {
	if value == nil {
		return absent
	}
	return as(float64(*value))
}

// share formats a position or a length from 0 to 1 as an SVG percentage.
func share(x float64) string {
	return strconv.FormatFloat(math.Round(min(max(x, 0), 1)*1e4)/100, 'f', -1, 64) + "%"
}

// roundUp returns the first round number that is not under x.
func roundUp(x float64) float64 {
	if x <= 0 {
		return 1
	}
	decade := math.Pow(10, math.Floor(math.Log10(x)))
	for _, step := range []float64{1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8} {
		if step*decade >= x {
			return step * decade
		}
	}
	return 10 * decade
}

// roundUpBytes is roundUp in binary units, and 1 KiB at least.
func roundUpBytes(x float64) float64 {
	x = max(x, 1024)
	base := math.Pow(1024, math.Floor(math.Log2(x)/10))
	if round := roundUp(x / base); round < 1000 {
		return round * base
	}
	return 1024 * base
}
