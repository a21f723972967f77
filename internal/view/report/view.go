package report

import (
	"cmp"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
)

const (
	// shortestViewSec is the closest zoom.
	shortestViewSec = 2
	// maxCloseUps are kept, so that a few readers of one job do not make each other's be read again.
	maxCloseUps = 4
)

// A View is the part of a job that is drawn. Its zero value is the whole job, with the nodes that stand out.
type View struct {
	// From and To are in Unix seconds. Zero is the job's start, or its end.
	From, To float64
	// Nodes are drawn in full whatever the job's size, by host name or the scheduler's name.
	Nodes []string
}

// span returns the view's part of a job's time. That is all of it if the view lies outside.
func (v View) span(first, last float64) (from, to float64) {
	from, to = max(v.From, first), min(cmp.Or(v.To, last), last)
	if to <= from {
		return first, last
	}
	from = max(min(from, to-shortestViewSec), first)
	return from, min(max(to, from+shortestViewSec), last)
}

// A closeUp is a further reading of a job: of some nodes in more detail, or of a range of time.
type closeUp struct {
	*timeline.Reader
	updates int // the page's, when it was last read
}

type closeUpKey struct {
	from, to float64
	logs     string
}

// closeUp returns the timeline of some nodes, or with none of all, between two times, or with none of all time.
func (p *Page) closeUp(nodes []*timeline.Node, from, to float64) *timeline.Timeline {
	want, listed, key := wanted(), p.job.Manifest, closeUpKey{from: from, to: to}
	want.From, want.To = from, to
	if nodes != nil {
		listed.Files, listed.EarlierFiles = nil, nil
		var logs []string
		for _, n := range nodes {
			want.Hosts, listed.Files, logs = append(want.Hosts, n.Hostname), append(listed.Files, n.Entry), append(logs, n.Entry.Log)
		}
		slices.Sort(logs)
		key.logs = strings.Join(logs, "\x00")
	}
	c, kept := p.closeUps.Get(key)
	if !kept {
		c = &closeUp{Reader: timeline.NewReader(p.job.Manifest, want)}
		p.closeUps.Add(key, c)
	}
	if c.updates != p.updates {
		c.Expect(p.job.Manifest)
		c.Read(p.job.FS(), listed)
		c.updates = p.updates
	}
	c.ShowStragglers(p.job.Merged.Warnings)
	return c.Timeline
}

// A link zooms to a range of time, opens a node, or both. The script goes by its fields.
// Without the script, Href does the same on a served page, and leads to the node in a saved one.
type link struct{ Href, From, To, Node string }

// links makes those of one view of a page.
type links struct {
	site    *Site
	view    View
	anchors map[string]string // by host name
}

// toNode returns nil for a node that has no log.
func (l links) toNode(host string) *link {
	if l.anchors[host] == "" {
		return nil
	}
	return &link{Node: name(host), Href: l.href(l.view.From, l.view.To, host)}
}

// toRange also opens a node, if host is one that has a log.
func (l links) toRange(from, to float64, host string) *link {
	from, to = math.Floor(from*1000)/1000, math.Ceil(to*1000)/1000
	if l.anchors[host] == "" {
		host = ""
	}
	return &link{From: decimal(from), To: decimal(to), Node: name(host), Href: l.href(from, to, host)}
}

// toWarning shows what came before and after it too.
func (l links) toWarning(w schema.Warning) *link {
	margin := max((w.End-w.Start)/4, 15)
	return l.toRange(math.Floor(w.Start-margin), math.Ceil(w.End+margin), w.Hostname)
}

func (l links) href(from, to float64, host string) string {
	fragment := "#" + cmp.Or(l.anchors[host], "timeline")
	if l.site == nil {
		return fragment
	}
	query := url.Values{"node": l.view.Nodes}
	maps.Copy(query, l.site.Query)
	if host != "" {
		query.Set("node", host)
	}
	if from+to > 0 {
		query.Set("from", decimal(from))
		query.Set("to", decimal(to))
	}
	return "?" + query.Encode() + fragment
}

func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
