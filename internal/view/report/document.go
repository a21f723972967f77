package report

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// fewestColumns is how far a saved page zooms, since it has no finer values to fetch.
const fewestColumns = 12

// A document is all that the layout shows.
type document struct {
	Served, Zoomed bool

	Header   header
	Verdict  verdict
	Findings []finding
	// Empty says why there are no charts.
	Empty    string
	Extent   *extent
	Lane     lane
	Whole    *section
	Maps     []heatMap
	Nodes    []section
	NotDrawn string
	Tables   []table
}

// extent is what the script needs to know of the charts.
type extent struct {
	From, To    string // what is drawn
	First, Last string // the job
	Shortest    string // the closest zoom, in seconds
	Offset      int    // of the time zone, in seconds
	Words       *dictionary
}

func (p *Page) document(l level, view View) document {
	job, site := p.job, p.options.Site
	m := job.Merged
	picture := cmp.Or(p.picture, timeline.New(job.Manifest, timeline.Want{}))
	first, last := picture.Span()
	c := canvas{level: l, links: links{site, view, map[string]string{}}, words: &dictionary{codes: map[string]string{}}}
	c.from, c.to = view.span(first, last)
	c.zoomed, c.days = c.from > first || c.to < last, last-first > day/2
	for _, n := range picture.Nodes() {
		c.anchors[n.Hostname] = cmp.Or(c.anchors[n.Hostname], anchor(n))
	}
	for _, phase := range m.Phases {
		c.widestPhase = max(c.widestPhase, phase.Nodes)
	}
	zone := zoneOf(m.TStart, job.Manifest.Created)
	if site != nil {
		zone = site.Zone
	}
	c.zone = fixedAt(c.from, zone)

	now := p.options.Now()
	standing := picture.Standing(m, now)
	job.Merged.Outcome = outcome.Of(&m, now)
	d := document{
		Served: site != nil, Zoomed: c.zoomed, Header: headerOf(job, standing, zone, site), Verdict: verdictOf(p.job, picture, standing.Live(), l.rows),
		Findings: c.findings(m, p.outliers), Tables: c.tables(m, p.outliers),
	}
	switch {
	case m.SamplesTotal == 0:
		d.Empty = "No node has logged a sample yet."
	case c.empty():
		d.Empty = "The nodes' logs are gone, so there is nothing to draw over time."
	default:
		shortest := float64(shortestViewSec)
		if site == nil {
			shortest = max(shortest, fewestColumns*c.gridOf(l.columns, 0).step)
		}
		_, offset := c.time(c.from).Zone()
		d.Extent = &extent{decimal(c.from), decimal(c.to), decimal(first), decimal(last), decimal(shortest), offset, c.words}
		p.draw(&d, c, m)
	}
	return d
}

func (p *Page) draw(d *document, c canvas, m schema.Merged) {
	var drawn []choice
	var nodes []*timeline.Node
	for i, one := range choose(p.picture, m, p.outliers, c.view.Nodes) {
		if one.asked || i < c.nodes {
			drawn, nodes = append(drawn, one), append(nodes, one.node)
		}
	}
	p.picture.ShowStragglers(m.Warnings)
	all, from, to := p.picture, 0.0, 0.0
	if c.zoomed {
		g := c.gridOf(c.columns, 0)
		from, to = g.start, g.end()
		all = p.closeUp(nil, from, to)
	}
	detailed := all
	if !all.Detailed() && nodes != nil {
		detailed = p.closeUp(nodes, from, to)
	}
	c.grid, c.coarse = c.gridOf(c.columns, detailed.Resolution()), c.gridOf(c.heat, all.Resolution())

	logged := p.picture.Nodes()
	many := len(logged) > fewNodes
	d.Lane = c.lane(m)
	if len(logged) > 1 {
		d.Whole = new(c.wholeJob(all, m, many))
	}
	if many && c.nodes > 0 {
		d.Maps = c.nodeMaps(all, p.job.Manifest.Files, m.Warnings, drawn)
	}
	slices.SortStableFunc(drawn, func(a, b choice) int {
		if many && (a.open || b.open) {
			return cmp.Compare(rankOf(a), rankOf(b))
		}
		return cmp.Compare(a.node.Entry.NodeRank, b.node.Entry.NodeRank)
	})
	for _, one := range drawn {
		d.Nodes = append(d.Nodes, c.node(one, sameNode(detailed, one.node), m, unseenGPUs(p.job.Manifest, logged, one.node)))
	}

	rest := slices.DeleteFunc(logged, func(n *timeline.Node) bool { return slices.Contains(nodes, n) })
	if len(rest) == 0 {
		return
	}
	reasons := reasonsByHost(p.outliers)
	others := slices.DeleteFunc(slices.Clone(rest), func(n *timeline.Node) bool { return reasons[n.Hostname] != nil })
	outliers := slices.DeleteFunc(rest, func(n *timeline.Node) bool { return reasons[n.Hostname] == nil })
	rest = slices.Concat(outliers, others)
	if d.NotDrawn = "Not drawn in full: " + human.Count(len(rest), "more node"); len(outliers) > 0 {
		d.NotDrawn += ", with " + human.Count(len(outliers), "more outlier")
	}
	if !d.Served {
		for _, n := range rest[:min(len(rest), c.brief)] {
			d.Nodes = append(d.Nodes, c.briefNode(n, reasons[n.Hostname], m))
		}
	}
}

// sameNode returns a node as another reading of its job has it.
func sameNode(other *timeline.Timeline, n *timeline.Node) *timeline.Node {
	all := other.Nodes()
	if i := slices.IndexFunc(all, func(o *timeline.Node) bool { return o.Entry.Log == n.Entry.Log }); i >= 0 {
		return all[i]
	}
	return n
}

// rankOf puts open nodes before folded ones.
func rankOf(c choice) int {
	if c.open {
		return 0
	}
	return 1
}
