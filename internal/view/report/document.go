package report

import (
	"cmp"
	"fmt"
	"html/template"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/version"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// A document is all that the layout shows.
type document struct {
	Policy, ListURL, Version string
	Style                    template.CSS
	Script                   template.JS

	Header  header
	Verdict verdict
	// Empty says why there are no charts.
	Empty    string
	Lane     lane
	Whole    *section
	Maps     []heatMap
	Nodes    []section
	NotDrawn string
	Tables   []table
}

func (p *Page) document(l level) document {
	m := p.job.Merged
	picture := cmp.Or(p.picture, timeline.New(p.job.Manifest, timeline.Want{}))
	c := canvas{zone: zoneOf(m.TStart, p.job.Manifest.Created), level: l}
	c.from, c.to = picture.Span()
	now := p.options.Now()
	standing := picture.Standing(m, now)
	job := p.job
	job.Merged.Outcome = outcome.Of(&m, now)
	d := document{
		Policy: Policy(p.options.Script), ListURL: p.options.ListURL, Version: version.Number,
		Style: template.CSS(style), Script: template.JS(p.options.Script),
		Header: headerOf(job, standing), Verdict: verdictOf(p.job, picture, standing.Live(), l.rows), Tables: c.tables(m, p.outliers),
	}
	switch {
	case m.SamplesTotal == 0:
		d.Empty = "No node has logged a sample yet."
	case c.empty():
		d.Empty = "The nodes' logs are gone, so there is nothing to draw over time."
	default:
		c.times = c.intervals(c.hovers)
		p.draw(&d, c, m)
	}
	return d
}

func (p *Page) draw(d *document, c canvas, m schema.Merged) {
	var drawn []choice
	for i, one := range p.chosen {
		if one.asked || i < c.nodes {
			drawn = append(drawn, one)
		}
	}
	p.picture.ShowStragglers(m.Warnings)
	if p.closeUp != nil {
		p.closeUp.picture.ShowStragglers(m.Warnings)
	}
	logged := len(p.picture.Nodes())
	many := logged > fewNodes
	d.Lane = c.lane(m)
	if logged > 1 {
		d.Whole = new(c.wholeJob(p.picture, m, many))
	}
	if many && c.nodes > 0 {
		d.Maps = c.nodeMaps(p.picture, p.job.Manifest.Files, drawn)
	}
	slices.SortStableFunc(drawn, func(a, b choice) int {
		if many && (a.open || b.open) {
			return cmp.Compare(rankOf(a), rankOf(b))
		}
		return cmp.Compare(a.node.Entry.NodeRank, b.node.Entry.NodeRank)
	})
	for _, one := range drawn {
		d.Nodes = append(d.Nodes, c.node(one, p.closeUp.of(one.node), m))
	}
	if rest := logged - len(drawn); rest > 0 {
		outliers := slices.DeleteFunc(slices.Clone(p.outliers), func(o timeline.Outlier) bool {
			return slices.ContainsFunc(drawn, func(one choice) bool { return one.node.Hostname == o.Hostname })
		})
		d.NotDrawn = "Not drawn in full: " + human.Count(rest, "more node")
		if len(outliers) > 0 {
			d.NotDrawn += fmt.Sprintf(", with %s (see the table of nodes)", human.Count(len(outliers), "more outlier"))
		}
	}
}

// rankOf puts open nodes before folded ones.
func rankOf(c choice) int {
	if c.open {
		return 0
	}
	return 1
}
