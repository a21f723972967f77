package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
)

const (
	shades      = 10
	maxHeatRows = 512
	cellWidth   = 3 // so that a spike can take the middle of its cell
	spikeShades = 3 // how far above its mean a peak is a spike
	labelHeight = 12
	shortName   = 7 // runes that fit beside a map on a phone
)

// A heatMap has a row for each node or CPU, and a shade for each tenth of the limit.
type heatMap struct {
	ID, Title, Note, Label, Colour string
	Caption                        string // beside it, if it has no heading
	Full                           string // the darkest shade
	Open                           bool
	Dashed                         bool // some cell has a spike
	Height                         int
	Grid                           grid
	ViewBox                        string
	Layers                         []layer
	Names                          []rowName
	Values                         []rowValues
}

// rowValues are for the crosshair.
type rowValues struct {
	Name, Values string
	IsNode       bool
}

// A rowName stands beside a map at Y, and points at its row.
type rowName struct {
	Text, Short string
	Link        *link
	Marked      bool
	Y, RowY     int
}

// A heatRow is a node or a CPU.
type heatRow struct {
	name   string
	link   *link
	marked bool // it is named even where there is no room for all
	series *timeline.Series
}

// heatStyle says what a map shows.
type heatStyle struct {
	id, title, colour, noun string
	unit                    unit
	byPeak                  bool
	height                  int // at most, unless a row would be under a pixel
}

func (s heatStyle) value(row heatRow) float64 {
	if s.byPeak {
		return row.series.Whole().Peak
	}
	return row.series.Whole().Mean
}

func (c canvas) heatMap(style heatStyle, rows []heatRow) []heatMap {
	var fullest float64
	for _, row := range rows {
		fullest = max(fullest, row.series.Whole().Peak)
	}
	if !slices.ContainsFunc(rows, func(row heatRow) bool { return row.series != nil }) {
		return nil
	}
	note := "a row for each " + style.noun
	if all := len(rows); all > maxHeatRows {
		rows = thinRows(rows, style)
		note = fmt.Sprintf("a row for about %d %ss: the one furthest from the median", (all+len(rows)/2)/len(rows), style.noun)
	}
	rowHeight := min(max(style.height/len(rows), 1), labelHeight)
	h := heatMap{
		ID: style.id, Title: style.title, Note: note, Colour: style.colour, Open: true,
		Grid: c.coarse, ViewBox: c.viewBox(c.coarse, cellWidth, -0.5, len(rows)), Height: len(rows) * rowHeight, Names: rowNames(rows, rowHeight),
	}
	var pens [shades + 1]pen
	for y, row := range rows {
		full := row.series.Limit()
		if full == 0 {
			full = max(fullest, 1)
		}
		if row.series != nil {
			if h.Full = cmp.Or(h.Full, style.unit(full)); h.Full != style.unit(full) {
				h.Full = "its limit"
			}
		}
		cells := c.coarse.cells(row.series)
		runs(shadesOf(cells, full, style.byPeak), func(shade, start, length int) {
			if h.Dashed = h.Dashed || start%cellWidth != 0; shade != gap {
				pens[shade].dash(start, y, length)
			}
		})
		h.Values = append(h.Values, rowValues{name(row.name), c.words.encode(trace{unit: style.unit}, cells), row.link != nil})
	}
	for shade, p := range pens {
		if p.path != nil {
			h.Layers = append(h.Layers, layer{fmt.Sprint("s", shade), string(p.path)})
		}
	}
	h.Label = heatLabel(style, rows)
	return []heatMap{h}
}

func shadesOf(cells []timeline.Cell, full float64, byPeak bool) []int {
	shade := func(value float64) int { return int(math.Round(min(max(value/full, 0), 1) * shades)) }
	all := make([]int, 0, len(cells)*cellWidth)
	for _, c := range cells {
		edge, middle := shade(c.Mean), shade(c.Peak)
		switch {
		case !c.Known:
			edge, middle = gap, gap
		case byPeak:
			edge = middle
		case middle-edge < spikeShades:
			middle = edge
		}
		all = append(all, edge, middle, edge)
	}
	return all
}

// A pen draws dashes one row thick. Each is positioned relative to the end of the previous one.
type pen struct {
	path path
	x, y int
}

func (p *pen) dash(x, y, length int) {
	p.path = p.path.add('m', x-p.x, y-p.y).add('h', length)
	p.x, p.y = x+length, y
}

// thinRows keeps one row from each group of a few: a marked one, or else the one furthest from the median.
func thinRows(rows []heatRow, style heatStyle) (kept []heatRow) {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = style.value(row)
	}
	median := slices.Sorted(slices.Values(values))[len(values)/2]
	for group := range maxHeatRows {
		best := group * len(rows) / maxHeatRows
		for i := best + 1; i < (group+1)*len(rows)/maxHeatRows && !rows[best].marked; i++ {
			if rows[i].marked || math.Abs(values[i]-median) > math.Abs(values[best]-median) {
				best = i
			}
		}
		kept = append(kept, rows[best])
	}
	return kept
}

// rowNames names the marked rows, moved apart if need be, and as many others as leave room.
func rowNames(rows []heatRow, rowHeight int) (names []rowName) {
	height := len(rows) * rowHeight
	named := func(i int) rowName {
		middle := i*rowHeight + rowHeight/2
		text, short := tail(rows[i].name), ""
		if rows[i].series == nil {
			text += " (no data)"
		}
		if len([]rune(text)) > shortName {
			short = lastWord(rows[i].name)
		}
		return rowName{Text: text, Short: short, Link: rows[i].link, Marked: rows[i].marked, Y: min(max(middle, labelHeight/2), height-labelHeight/2), RowY: middle}
	}
	for i, row := range rows {
		if row.marked {
			names = append(names, named(i))
		}
	}
	for i := 1; i < len(names); i++ {
		names[i].Y = max(names[i].Y, names[i-1].Y+labelHeight)
	}
	for i, lowest := len(names)-1, height-labelHeight/2; i >= 0; i-- {
		names[i].Y = min(names[i].Y, lowest)
		lowest = names[i].Y - labelHeight
	}
	every := 1
	for every*rowHeight < labelHeight || every > 2 && every*rowHeight < 2*labelHeight {
		every *= 2
	}
	for i := 0; i < len(rows); i += every {
		next := named(i)
		if !slices.ContainsFunc(names, func(n rowName) bool { return max(n.Y-next.Y, next.Y-n.Y) < labelHeight }) {
			names = append(names, next)
		}
	}
	return names
}

// lastWord returns what tells a node from the others, such as 0019 of gpu-v100-0019.example.org.
func lastWord(host string) string {
	host, _, _ = strings.Cut(host, ".")
	runes := []rune(host)
	end := string(runes[max(len(runes)-shortName, 0):])
	if _, word, cut := strings.Cut(end, "-"); cut && len(runes) > shortName && len(word) > 2 {
		end = word
	}
	return human.Text(end)
}

func heatLabel(style heatStyle, rows []heatRow) string {
	measured := slices.DeleteFunc(slices.Clone(rows), func(row heatRow) bool { return row.series == nil })
	label := fmt.Sprintf("Heat map: %s, %s", style.title, human.Count(len(rows), "row"))
	if len(measured) == 0 {
		return label
	}
	byValue := func(a, b heatRow) int { return cmp.Compare(style.value(a), style.value(b)) }
	low, high := slices.MinFunc(measured, byValue), slices.MaxFunc(measured, byValue)
	return fmt.Sprintf("%s. Lowest %s, %s; highest %s, %s", label, name(low.name), style.unit(style.value(low)), name(high.name), style.unit(style.value(high)))
}
