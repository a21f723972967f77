package text

import (
	"io"
	"slices"
	"strings"
)

const (
	labelWidth = 10
	// Below this width, a section's label has a line to itself.
	minWidthBesideLabel = 36
)

// A Page is lines for a screen. Whatever it is given is escaped, so that users'
// text stays text, and made to fit the width.
type Page struct {
	screen Screen
	lines  []string
}

// NewPage returns an empty page.
func NewPage(s Screen) *Page { return &Page{screen: s} }

// String returns the page, with a newline after each line.
func (p *Page) String() string {
	var text strings.Builder
	for _, line := range p.trimmed() {
		text.WriteString(line + "\n")
	}
	return text.String()
}

// Print writes the page.
func (p *Page) Print(w io.Writer) error {
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *Page) trimmed() []string {
	if n := len(p.lines); n > 0 && p.lines[n-1] == "" {
		return p.lines[:n-1]
	}
	return p.lines
}

// add takes a line that is safe and fits.
func (p *Page) add(line string) { p.lines = append(p.lines, strings.TrimRight(line, " ")) }

// Blank adds an empty line, but never a first, a last or a second in a row.
func (p *Page) Blank() {
	if n := len(p.lines); n > 0 && p.lines[n-1] != "" {
		p.add("")
	}
}

// Heading adds text in bold.
func (p *Page) Heading(text string) { p.paragraph(bold, text) }

// Line adds text, on as many lines as it needs; on none if it is empty.
func (p *Page) Line(text string) { p.paragraph(plain, text) }

func (p *Page) paragraph(how style, text string) {
	for _, line := range wrap(p.screen.safe(text), p.screen.Width) {
		p.add(p.screen.paint(how, line))
	}
}

// Section adds a label, of nine letters at most, with paragraphs beside it. Empty ones
// are left out, and so is the label if all are.
func (p *Page) Section(label string, paragraphs ...string) {
	items := make([]item, len(paragraphs))
	for i, text := range paragraphs {
		items[i].text = text
	}
	p.section(bold, label, items)
}

// An item is a paragraph of a section.
type item struct {
	text   string
	how    style
	indent int
}

func (p *Page) section(how style, label string, items []item) {
	s, margin := p.screen, labelWidth
	if items = slices.DeleteFunc(items, func(i item) bool { return i.text == "" }); len(items) == 0 {
		return
	}
	if label = s.safe(label); s.Width < minWidthBesideLabel || widthOf(label) >= labelWidth {
		p.paragraph(how, label)
		label, margin = "", 2
	}
	for _, it := range items {
		for _, line := range wrap(s.safe(it.text), s.Width-margin-it.indent) {
			p.add(s.paint(how, label) + padding(label, margin+it.indent) + s.paint(it.how, line))
			label = ""
		}
	}
}
