// Package report draws a job as one HTML file with inline SVG, which needs no network and no script.
// Its inputs are a merged summary and a timeline.
//
//	p := report.New(settings, report.Options{})
//	job, err := p.Update(found)
//	err = p.Write(w)
package report

import (
	"bytes"
	"io"
	"time"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/summary"
)

const (
	// sizeLimit is what a page stays under, by being drawn more coarsely.
	sizeLimit = 2_000_000
	// seriesCells is enough for a column never to be finer than the cells that it is drawn from.
	seriesCells = 1024
)

// Options are what a page has besides the job.
type Options struct {
	// Nodes are drawn in full whatever the job's size, by host name or the scheduler's name.
	Nodes []string
	// ListURL, if not empty, is linked to as the list of all jobs.
	ListURL string
	// Script, if not empty, is run at the end of the page, and may fetch from its
	// origin. It is trusted. All that Update changes is inside the one <main>, in
	// which each <details> has an id that lasts.
	Script string
	// Now tells a running job from a silent one; time.Now if nil.
	Now func() time.Time
}

// A Page is one job's page. It is not safe for concurrent use, and holds no file open.
type Page struct {
	settings load.Settings
	options  Options

	reader   *summary.Reader
	picture  *timeline.Timeline
	job      load.Job
	outliers []timeline.Outlier
	chosen   []choice
	closeUp  *closeUp // nil unless the job is too big for picture to have every detail
	level    int      // of the last page that fitted
}

// New returns a page with no job yet. To Update it more than once, set settings.Reading.Follow.
func New(settings load.Settings, options Options) *Page {
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Page{settings: settings, options: options}
}

// Update reads what the job's logs have gained. It is always given the same job,
// whose manifest may have grown. The results are those of [load.Settings.Load].
func (p *Page) Update(found locate.Job) (load.Job, error) {
	if p.reader == nil {
		p.picture = timeline.New(found.Manifest, timeline.Want{Metrics: drawnMetrics(), Kinds: true, Cells: seriesCells})
		reading := p.settings.Reading
		reading.Observe = p.picture.Observe
		p.reader = summary.NewReader(found.FS(), reading)
	}
	p.picture.Expect(timeline.Dated(found.FS(), found.Manifest))
	job, err := p.settings.Reload(p.reader, found)
	p.job = job
	if err != nil {
		return job, err
	}
	p.outliers = p.picture.Outliers(job.Merged)
	p.chosen = choose(p.picture, job.Merged, p.outliers, p.options.Nodes)
	if !p.picture.Detailed() {
		p.closeUp = p.closeUp.follow(found, p.chosen, p.settings.Reading.Follow)
	}
	return job, nil
}

// Has reports whether a node of that name has a log to draw.
func (p *Page) Has(node string) bool { return p.picture != nil && p.picture.Node(node) != nil }

// Write writes the page as of the last Update, as finely as fits in 2 MB.
func (p *Page) Write(w io.Writer) error {
	layout, err := parseLayout()
	if err != nil {
		return err
	}
	var text bytes.Buffer
	all := levels()
	for ; ; p.level++ {
		text.Reset()
		if err := layout.Execute(&text, p.document(all[p.level])); err != nil {
			return err
		}
		if text.Len() < sizeLimit || p.level == len(all)-1 {
			_, err := text.WriteTo(w)
			return err
		}
	}
}

// A level is the amount of detail in a page.
type level struct {
	columns int // of a chart
	hovers  int // intervals of a chart that have their own tooltip
	heat    int // columns of a heat map
	nodes   int // the most drawn in full, but for those asked for; with none, nodes have no heat map either
	parts   int // the most GPUs, or application series, of a node
	rows    int // the most in a table, and in the advice
}

func levels() []level {
	return []level{
		{columns: 360, hovers: 120, heat: 120, nodes: maxDrawn, parts: 32, rows: 1000},
		{columns: 240, hovers: 60, heat: 120, nodes: maxDrawn, parts: 32, rows: 1000},
		{columns: 180, hovers: 45, heat: 90, nodes: maxOutliers + 1, parts: 16, rows: 1000},
		{columns: 120, hovers: 30, heat: 60, nodes: maxOutliers + 1, parts: 16, rows: 1000},
		{columns: 120, hovers: 20, heat: 40, nodes: maxOutliers + 1, parts: 16, rows: 1000},
		{columns: 90, hovers: 12, heat: 30, nodes: maxOutliers + 1, parts: 8, rows: 250},
		{columns: 60, hovers: 12, heat: 20, nodes: fewNodes, parts: 8, rows: 250},
		{columns: 60, hovers: 12, heat: 20, nodes: 2, parts: 8, rows: 40},
		// This one always fits: each text is cut, and nothing in it grows with the job.
		{columns: 60, hovers: 12, heat: 20, parts: 8, rows: 10},
	}
}
