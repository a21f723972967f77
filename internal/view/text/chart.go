package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
)

const (
	panelGap    = 2
	memoryLabel = "  mem"
)

// layout is the columns of a chart.
type layout struct {
	Screen
	label, cells, value int // widths; value is that of the left panel's
	sideBySide          bool
}

// layOut puts memory on the right if there is room, and otherwise on its own line. With even less
// room, label is 0 and each sparkline gets its own line too.
func layOut(s Screen, rows []row, live bool) layout {
	l, right := layout{Screen: s}, len("peak")
	if live { // room for any value, so that the sparklines keep their length
		right = len("68.8 GiB/93.6 GiB")
	}
	for _, r := range rows {
		l.label = max(l.label, widthOf(s.labelOf(r)))
		l.value, right = max(l.value, len(r.use.value)), max(right, len(r.memory.value))
	}
	l.label++
	l.value = max(l.value, len(" latest"))
	if l.cells = (s.Width - l.label - 1 - l.value - panelGap - 1 - right) / 2; l.cells >= minCells {
		l.sideBySide = true
	} else {
		l.label = max(l.label, len(memoryLabel)+1)
		l.cells = s.Width - l.label - 1 - max(l.value, right)
	}
	if l.cells < minCells {
		l.label, l.cells = 0, s.Width
	}
	l.cells = min(l.cells, maxCells)
	return l
}

func (s Screen) labelOf(r row) string {
	return human.Join(" ", s.clipStart(s.safe(r.host), max(s.Width/8, 8)), r.label)
}

func (j *job) chart(p *Page) {
	rows := j.rows()
	l := layOut(p.screen, rows, j.Live())
	use, memory := " mean", "peak"
	if j.Live() {
		use, memory = " latest", "latest"
	}
	switch {
	case l.sideBySide:
		title := func(name, value string) string { return name + padding(name, l.cells+1) + value }
		p.add(spaces(l.label) + l.paint(faint, title("use", use)+padding(use, l.value+panelGap)+title("memory", memory)))
	case j.Live():
		p.paragraph(faint, "use, then memory: the latest")
	default:
		p.paragraph(faint, "mean use, then peak memory")
	}
	for _, r := range rows {
		j.row(p, l, r)
	}
	if j.to <= j.from {
		p.paragraph(faint, when(j.SamplesTotal > 0, "the logs are gone, so there are no charts"))
		return
	}
	j.underPanels(p, l, l.paint(faint, l.axis(j.to-j.from, l.cells)))
	if phases := j.lanePhases(); len(phases) > 1 {
		j.underPanels(p, l, l.lane(phases, j.from, j.to, l.cells))
	}
	if key := l.key(l.Width - l.label); key != "" {
		p.add(spaces(l.label) + key)
	}
	unscaled := func(gpu bool) bool {
		return slices.ContainsFunc(rows, func(r row) bool { return r.gpu == gpu && r.memory.series != nil && r.memory.full == 0 })
	}
	if why := human.Join(", and ", when(unscaled(false), "no memory was booked"), when(unscaled(true), "a GPU's memory size is unknown")); why != "" {
		l.aside(p, why+": its scale ends at its peak")
	}
}

// aside adds faint text under the sparklines.
func (l layout) aside(p *Page, text string) {
	for _, line := range wrap(text, l.Width-l.label) {
		p.add(spaces(l.label) + l.paint(faint, line))
	}
}

func (j *job) row(p *Page, l layout, r row) {
	line := func(t trace) string {
		return l.sparkline(t.series.Cells(j.from, j.to, l.cells), cmp.Or(t.full, t.series.Whole().Peak))
	}
	label, how := l.labelOf(r), bold
	if strings.HasPrefix(r.label, " ") {
		how = plain
	}
	begin := l.paint(how, label) + padding(label, l.label)
	switch {
	case l.sideBySide:
		p.add(begin + line(r.use) + " " + r.use.value + padding(r.use.value, l.value+panelGap) + line(r.memory) + " " + r.memory.value)
	case l.label > 0:
		p.add(begin + line(r.use) + " " + r.use.value)
		p.add(l.paint(faint, memoryLabel) + padding(memoryLabel, l.label) + line(r.memory) + " " + r.memory.value)
	default:
		for _, panel := range []struct {
			name string
			trace
		}{{strings.TrimSpace(label), r.use}, {"mem", r.memory}} {
			p.Line(panel.name + " " + strings.TrimSpace(panel.value))
			if panel.series != nil {
				p.add(line(panel.trace))
			}
		}
	}
}

// underPanels adds text, which is as wide as a sparkline, below each column of them.
func (j *job) underPanels(p *Page, l layout, text string) {
	p.add(spaces(l.label) + text + when(l.sideBySide, spaces(1+l.value+panelGap)+text))
}
