// Package report draws a job as one HTML file with inline SVG, which needs no network. Its script adds
// zoom and a crosshair, and the page can be read without it. Its inputs are a merged summary and a timeline.
//
//	p := report.New(settings, report.Options{})
//	job, err := p.Update(found)
//	err = p.Write(w, report.View{})
package report

import (
	"bytes"
	"io"
	"net/url"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/jobmon/jobmon/internal/job/load"
	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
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
	// Site is nil for a page that is saved.
	Site *Site
	// Now tells a running job from a silent one; time.Now if nil.
	Now func() time.Time
}

// A Site is the server of a page. The page's script asks it for other views, by the parameters from, to and node.
type Site struct {
	Frame
	// Query is in every link to another view of the job.
	Query url.Values
	// Zone is that of all times. A saved page has the nodes' zone.
	Zone *time.Location
	// Links returns the URL of the jobs that share a fact with this one, by the fact's label.
	Links func(*schema.Merged) map[string]string
}

// A Page is one job's page. It is not safe for concurrent use, and holds no file open.
type Page struct {
	settings load.Settings
	options  Options

	reader   *summary.Reader
	picture  *timeline.Timeline
	job      load.Job
	outliers []timeline.Outlier
	updates  int
	closeUps *lru.Cache[closeUpKey, *closeUp]
	level    int // of the last whole job that fitted
}

// New returns a page with no job yet. To Update it more than once, set settings.Reading.Follow.
func New(settings load.Settings, options Options) *Page {
	if options.Now == nil {
		options.Now = time.Now
	}
	closeUps, _ := lru.New[closeUpKey, *closeUp](maxCloseUps) // it fails only for a size under 1
	return &Page{settings: settings, options: options, closeUps: closeUps}
}

// Update reads what the job's logs have gained. It is always given the same job,
// whose manifest may have grown. The results are those of [load.Settings.Load].
func (p *Page) Update(found locate.Job) (load.Job, error) {
	if p.reader == nil {
		p.picture = timeline.New(found.Manifest, wanted())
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
	p.updates++
	return job, nil
}

// Has reports whether a node of that name has a log to draw.
func (p *Page) Has(node string) bool { return p.picture != nil && p.picture.Node(node) != nil }

// Write writes a view of the job as of the last Update, as finely as fits in 2 MB. It reads logs again
// for a range of time, and for the nodes of a large job that it draws in full.
func (p *Page) Write(w io.Writer, view View) error {
	var frame Frame
	if p.options.Site != nil {
		frame = p.options.Site.Frame
	}
	frame.Scripts = slices.Concat([]string{exploreScript}, frame.Scripts)
	var page bytes.Buffer
	all := levels()
	for level := p.level; ; level++ {
		d := p.document(all[level], view)
		if frame.Title = "Job " + d.Header.ID; d.Header.Name != "" {
			frame.Title += " (" + d.Header.Name + ")"
		}
		main, err := execute("page.html", d)
		if page.Reset(); err == nil {
			err = frame.Write(&page, main)
		}
		if err != nil {
			return err
		}
		if page.Len() < sizeLimit || level == len(all)-1 {
			if !d.Zoomed && view.Nodes == nil {
				p.level = level
			}
			_, err := page.WriteTo(w)
			return err
		}
	}
}

// A level is the amount of detail in a page.
type level struct {
	columns int // the most of a chart
	heat    int // the most columns of a heat map
	nodes   int // the most drawn in full, but for those asked for; with none, nodes have no heat map either
	brief   int // the most of the others that a saved page has in brief
	parts   int // the most GPUs, or application series, of a node
	rows    int // the most in a table, and in the advice
}

func levels() []level {
	return []level{
		{columns: 512, heat: 160, nodes: maxDrawn, brief: 256, parts: 32, rows: 1000},
		{columns: 256, heat: 160, nodes: maxDrawn, brief: 256, parts: 32, rows: 1000},
		{columns: 256, heat: 80, nodes: maxOutliers + 1, brief: 256, parts: 16, rows: 1000},
		{columns: 128, heat: 80, nodes: maxOutliers + 1, brief: 64, parts: 16, rows: 1000},
		{columns: 128, heat: 40, nodes: maxOutliers + 1, brief: 16, parts: 16, rows: 1000},
		{columns: 64, heat: 20, nodes: maxOutliers + 1, brief: 16, parts: 8, rows: 250},
		{columns: 64, heat: 20, nodes: fewNodes, parts: 8, rows: 250},
		{columns: 64, heat: 20, nodes: 2, parts: 8, rows: 40},
		// This one always fits: each text is cut, and nothing in it grows with the job.
		{columns: 64, heat: 20, parts: 8, rows: 10},
	}
}
