package text

import (
	"cmp"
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
	s := p.screen
	cells, widths := make([][]string, len(rows)+1), make([]int, len(columns))
	for r := range cells {
		cells[r] = make([]string, len(columns))
	}
	for c, column := range columns {
		for r, row := range rows {
			if c < len(row) && row[c] != "" {
				cells[0][c], cells[r+1][c] = s.safe(column.Title), s.safe(row[c])
				widths[c] = max(widths[c], widthOf(cells[0][c]), widthOf(cells[r+1][c]), 1)
			}
		}
	}
	if !fit(columns, widths, s.Width) {
		p.records(cells[0], cells[1:])
		return
	}
	for r, row := range cells {
		var parts []string
		for c, cell := range row {
			if cell = s.clip(cell, widths[c]); widths[c] > 0 && columns[c].Right {
				parts = append(parts, padding(cell, widths[c])+cell)
			} else if widths[c] > 0 {
				parts = append(parts, cell+padding(cell, widths[c]))
			}
		}
		if line := strings.TrimRight(strings.Join(parts, spaces(columnGap)), " "); r > 0 {
			p.add(line)
		} else if line != "" {
			p.add(s.paint(bold, line))
		}
	}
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

// records is a table for a screen too narrow for one.
func (p *Page) records(titles []string, rows [][]string) {
	for _, row := range rows {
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
}
