package report

import (
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
)

// The heights of strips, in pixels.
const (
	tall   = 76
	medium = 44
	short  = 30
	thin   = 16
)

// A chart is strips that belong together.
type chart struct{ Strips []strip }

// A strip is one plot, with its name and scale on the left and its legend on the right.
type strip struct {
	Title, Note   string
	Wide          bool   // its title has a line of its own
	Top, Bottom   string // the scale
	Width, Height int
	Grid          grid
	ViewBox       string
	Layers        []layer
	Legend        []legendEntry
	// Label is all this in words, for a screen reader.
	Label string

	traces []trace
	known  []int // 0 for each column in which something was measured, else gap
}

type layer struct{ Class, Path string }

// A legendEntry is one line of a legend. The crosshair puts one of Values in place of Text.
type legendEntry struct{ Class, Name, Text, Values string }

// A trace is one series in a strip.
type trace struct {
	name, colour string
	series       *timeline.Series
	unit         unit
	legend       string // beside the plot; the series' own mean and peak if empty
	isLine       bool
	peakOnly     bool // its mean says little
	meanOnly     bool // its peak says little
}

// canvas is what every chart of a page is drawn with.
type canvas struct {
	axis
	level
	links
	grid
	coarse      grid // of the heat maps
	zoomed      bool
	widestPhase int // in nodes
	words       *dictionary
}

// strip returns a strip with only its background drawn. The background is blank where nothing was
// measured. Traces with no series are dropped.
func (c canvas) strip(title, note string, height int, traces ...trace) strip {
	s := strip{Title: title, Note: note, Width: c.count, Height: height, Grid: c.grid, ViewBox: c.viewBox(c.grid, 1, 0, height)}
	s.traces = slices.DeleteFunc(traces, func(t trace) bool { return t.series == nil })
	s.known = slices.Repeat([]int{gap}, s.Width)
	for i := range s.traces {
		t := &s.traces[i]
		if c.zoomed {
			t.legend = "" // it is of the whole job
		}
		cells := c.cells(t.series)
		for i, cell := range cells {
			if cell.Known {
				s.known[i] = 0
			}
		}
		class := t.colour
		if t.isLine {
			class += " line"
		}
		s.Legend = append(s.Legend, legendEntry{class, t.name, Grouped(t.summary()), c.words.encode(*t, cells)})
	}
	s.draw("ground", area(s.known, height))
	return s
}

func (s *strip) draw(class, path string) {
	if path != "" {
		s.Layers = append(s.Layers, layer{class, path})
	}
}

func (s *strip) upwards(low, high float64) scale {
	return scale{low: low, high: high, base: s.Height, reach: -s.Height}
}

// limit draws a dashed line, unless the top of the strip is that line.
func (s *strip) limit(on scale, value float64) {
	if value > 0 && value < on.high {
		s.rule("limit", on.y(value))
	}
}

// rule draws a level line wherever something was measured.
func (s *strip) rule(class string, y int) {
	ys := slices.Clone(s.known)
	for i := range ys {
		if ys[i] != gap {
			ys[i] = y
		}
	}
	s.draw(class, line(ys))
}

// plot draws a trace's peaks pale and its means solid, or a line through its peaks.
func (c canvas) plot(s *strip, on scale, t trace) {
	if t.series == nil {
		return
	}
	cells := c.cells(t.series)
	if t.isLine {
		s.draw(t.colour+" line", line(on.heights(cells, peak)))
		return
	}
	peaks, means := area(on.heights(cells, peak), on.base), area(on.heights(cells, mean), on.base)
	if peaks != means {
		s.draw(t.colour+" peak", peaks)
	}
	s.draw(t.colour, means)
}

// plain is a strip of traces on one scale from zero, the first at the back.
func (c canvas) plain(title, note string, height int, top float64, traces ...trace) strip {
	s := c.strip(title, note, height, traces...)
	for _, t := range s.traces {
		s.Top = t.unit(top)
		c.plot(&s, s.upwards(0, top), t)
	}
	return s
}

// mirrored is a strip of two rates on one scale, one upwards and one downwards.
func (c canvas) mirrored(title, note string, up, down trace) strip {
	s := c.strip(title, note, medium, up, down)
	top := roundUpBytes(max(up.series.Whole().Peak, down.series.Whole().Peak))
	s.Top, s.Bottom = "↑ "+rate(top), "↓ "+rate(top)
	middle := scale{high: top, base: medium / 2, reach: medium / 2}
	s.rule("middle", middle.base)
	c.plot(&s, middle, down)
	middle.reach = -middle.reach
	c.plot(&s, middle, up)
	return s
}

func (t trace) summary() string {
	whole := t.series.Whole()
	switch {
	case t.legend != "":
		return t.legend
	case !whole.Known:
		return notMeasured
	case t.peakOnly:
		return "peak " + t.unit(whole.Peak)
	}
	return t.values(whole)
}

func (t trace) values(c timeline.Cell) string {
	mean, peak := t.unit(c.Mean), t.unit(max(c.Peak, c.Mean)) // a summary's mean covers lost lines too
	if mean == peak || t.meanOnly {
		return mean
	}
	return mean + ", peak " + peak
}

// chart combines the strips that have something to show, and returns no chart if none has.
func (c canvas) chart(subject string, strips ...strip) []chart {
	strips = slices.DeleteFunc(strips, func(s strip) bool { return len(s.traces) == 0 })
	if len(strips) == 0 {
		return nil
	}
	title := ""
	for i := range strips {
		s := &strips[i]
		if s.Title != "" {
			title = s.Title
		}
		var values []string
		for _, t := range s.traces {
			values = append(values, t.name+" "+t.summary())
		}
		s.Label = subject + ", " + human.Join(", ", title, s.Note) + ", scale " + strings.TrimLeft(s.Top, "↑of ") + ": " + strings.Join(values, "; ")
	}
	return []chart{{strips}}
}
