package text

import (
	"bufio"
	"cmp"
	"io"
	"iter"
	"slices"
	"strings"
)

const (
	columnGap       = 2
	minClippedWidth = 10
)

// A Column is one column of a table. One whose cells are all empty is left out.
type Column struct {
	Title string
	// Right aligns the cells to the right, for numbers.
	Right bool
	// Clip lets cells, such as names, be cut short where the table is too wide.
	Clip bool
	// Keep is how much of them is never cut; 10 if 0.
	Keep int
	// Drop, if not 0, lets the column be left out where clipping is not enough. The highest goes first.
	Drop int
}

// Table adds rows under their titles. If neither clipping nor dropping makes it
// fit, each row becomes a paragraph. A row may have fewer cells than there are columns.
func (p *Page) Table(columns []Column, rows [][]string) {
	p.table(columns, slices.Values(rows), func() {})
}

// PrintTable prints what the page has so far and then a [Page.Table], without holding its lines. It goes through rows twice.
func (p *Page) PrintTable(w io.Writer, columns []Column, rows iter.Seq[[]string]) error {
	out := bufio.NewWriterSize(w, 64<<10)
	p.table(columns, rows, func() {
		last := max(len(p.lines)-1, 0) // which stays, for Blank to see
		for _, line := range p.lines[:last] {
			_, _ = out.WriteString(line) // Flush returns the error
			_ = out.WriteByte('\n')
		}
		p.lines = slices.Delete(p.lines, 0, last)
	})
	return out.Flush()
}

func (p *Page) table(columns []Column, rows iter.Seq[[]string], afterRow func()) {
	s := p.screen
	titles, widths, cells := make([]string, len(columns)), make([]int, len(columns)), make([]string, len(columns))
	safe := func(row []string) []string {
		clear(cells)
		for c, cell := range row[:min(len(row), len(cells))] {
			cells[c] = s.safe(cell)
		}
		return cells
	}
	for row := range rows {
		for c, cell := range safe(row) {
			if cell != "" && widths[c] == 0 {
				titles[c] = s.safe(columns[c].Title)
				widths[c] = max(widthOf(titles[c]), 1)
			}
			widths[c] = max(widths[c], widthOf(cell))
		}
	}
	fits := fit(columns, widths, s.Width)
	if heading := s.tableLine(columns, widths, titles); fits && heading != "" {
		p.add(s.paint(bold, heading))
	}
	for row := range rows {
		if fits {
			p.add(s.tableLine(columns, widths, safe(row)))
		} else {
			p.record(titles, safe(row))
		}
		afterRow()
	}
}

func (s Screen) tableLine(columns []Column, widths []int, cells []string) string {
	line := make([]byte, 0, 256)
	for c, cell := range cells {
		if widths[c] == 0 {
			continue
		}
		cell = s.clip(cell, widths[c])
		before, after := "", padding(cell, widths[c])
		if columns[c].Right {
			before, after = after, before
		}
		for _, part := range [...]string{before, cell, after, spaces(columnGap)} {
			line = append(line, part...)
		}
	}
	return strings.TrimRight(string(line), " ")
}

// fit narrows widths, to 0 for a column that is dropped, and reports whether that was enough.
func fit(columns []Column, widths []int, room int) bool {
	least := func(c int) int {
		if columns[c].Clip {
			return min(widths[c], cmp.Or(columns[c].Keep, minClippedWidth))
		}
		return widths[c]
	}
	over := func(width func(c int) int) int {
		sum := -columnGap - room
		for c := range columns {
			if widths[c] > 0 {
				sum += width(c) + columnGap
			}
		}
		return sum
	}
	// best returns the column with the highest score, or -1 if none is over 0.
	best := func(score func(c int) int) int {
		found := -1
		for c := range columns {
			if widths[c] > 0 && score(c) > 0 && (found < 0 || score(c) >= score(found)) {
				found = c
			}
		}
		return found
	}
	for over(least) > 0 {
		c := best(func(c int) int { return columns[c].Drop })
		if c < 0 {
			return false
		}
		widths[c] = 0
	}
	for range over(func(c int) int { return widths[c] }) {
		widths[best(func(c int) int { return widths[c] - least(c) })]--
	}
	return true
}

// record is a table's row for a screen too narrow for one.
func (p *Page) record(titles, row []string) {
	var facts []string
	for c := 1; c < len(row); c++ {
		if row[c] != "" {
			facts = append(facts, strings.TrimSpace(strings.ToLower(titles[c])+" "+row[c]))
		}
	}
	p.Heading(row[0])
	for _, line := range wrap(strings.Join(facts, ", "), p.screen.Width-2) {
		p.add("  " + line)
	}
}
