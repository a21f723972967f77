package report_test

import (
	"fmt"
	"html"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jobmon/jobmon/internal/job/billing"
	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/view/report"
	"github.com/jobmon/jobmon/tests/browser"
	"github.com/jobmon/jobmon/tests/rig"
	"github.com/jobmon/jobmon/tests/synth"
)

func priced(t *testing.T) load.Settings {
	rates, err := billing.Load(billing.Gadi)
	rig.Must(t, err)
	return load.Settings{Rates: rates}
}

func update(t *testing.T, p *report.Page, job string, nodes ...string) string {
	t.Helper()
	found, err := locate.Find(job, ".", "")
	rig.Must(t, err)
	if read, err := p.Update(found); err != nil {
		t.Fatal(err, read.Notes)
	}
	return write(t, p, report.View{Nodes: nodes})
}

func write(t *testing.T, p *report.Page, view report.View) string {
	t.Helper()
	var text strings.Builder
	rig.Must(t, p.Write(&text, view))
	return text.String()
}

func render(t *testing.T, job synth.Job, options report.Options, nodes ...string) string {
	t.Helper()
	return update(t, report.New(priced(t), options), job.Make(t, t.TempDir()), nodes...)
}

func withoutScript(text string) string {
	before, _, _ := strings.CutLast(text, `<script type="module">`)
	return before
}

// words is the text of a page's body, without its markup.
func words(text string) string {
	_, body, _ := strings.Cut(withoutScript(text), "<body>")
	return strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(body, " "))), " ")
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %.3000q", part, text)
		}
	}
}

func wantNotIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Errorf("%q in %q", part, text[max(i-60, 0):min(i+60, len(text))])
		}
	}
}

// open shows a page from a file, and fails the test if the browser minds anything in it.
func open(t *testing.T, tab *browser.Tab, text string) {
	t.Helper()
	dir := t.TempDir()
	rig.WriteFiles(t, dir, map[string]string{"job.html": text})
	tab.Open("file://" + filepath.Join(dir, "job.html"))
	if problems := tab.Problems(); len(problems) > 0 {
		t.Errorf("the browser says: %q", problems)
	}
}

// plot selects a chart by the start of what a screen reader is told of it.
func plot(label string) string { return fmt.Sprintf("svg[aria-label^='%s']", label) }

type box struct{ Left, Right, Top, Bottom float64 }

func boxOf(tab *browser.Tab, selector string) box {
	return browser.Eval[box](tab, fmt.Sprintf(`(b => ({Left: b.left, Right: b.right, Top: b.top + scrollY, Bottom: b.bottom + scrollY}))
		(document.querySelector(%q).getBoundingClientRect())`, selector))
}

// paintAt returns the class of the front path at a point of a plot, given from its left and its bottom as shares; "" if it is blank.
func paintAt(tab *browser.Tab, plot string, across, up float64) string {
	return browser.Eval[string](tab, fmt.Sprintf(`(svg => {
		const view = svg.viewBox.baseVal, point = new DOMPoint(view.x + view.width * %g, view.y + view.height * (1 - %g))
		const hit = path => getComputedStyle(path).fill == "none" ? svg.closest(".map") && path.isPointInStroke(point) : path.isPointInFill(point)
		return [...svg.children].findLast(hit)?.getAttribute("class") ?? ""
	})(document.querySelector(%q))`, across, up, plot))
}

// tooltip returns the text that is drawn beside the mouse.
func tooltip(tab *browser.Tab) string {
	return tab.Text("#tip:not([hidden])")
}
