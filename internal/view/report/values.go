package report

import (
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/job/timeline"
)

// A dictionary holds each formatted value of a page once. The crosshair looks
// values up in it, so the script formats no number and the page stays small.
type dictionary struct {
	words []string
	codes map[string]string
}

func (d *dictionary) code(word string) string {
	if d.codes[word] == "" {
		d.codes[word], d.words = strconv.FormatInt(int64(len(d.words)), 36), append(d.words, Grouped(word))
	}
	return d.codes[word]
}

func (d *dictionary) String() string { return strings.Join(d.words, "|") }

// encode gives each column of a trace, with commas between: the code of its mean, then a dot and that of
// its peak if they differ. "-" is not measured, and "" is the same as the column before.
func (d *dictionary) encode(t trace, cells []timeline.Cell) string {
	all, previous := make([]string, len(cells)), ""
	for i, cell := range cells {
		code := "-"
		if cell.Known {
			code = d.code(t.unit(cell.Mean))
			if peak := d.code(t.unit(cell.Peak)); peak != code && !t.meanOnly {
				code += "." + peak
			}
		}
		if code != previous {
			all[i], previous = code, code
		}
	}
	return strings.Join(all, ",")
}
