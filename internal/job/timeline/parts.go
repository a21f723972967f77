package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	mostParts = 1024 // of one metric on one node
	mostGPUs  = 128
)

// A Part is the series of one GPU, file system, CPU or application series of a node.
type Part struct {
	// Key tells it from the others: a GPU's UUID or else its index, a path, a CPU's id, or name{label="value"}.
	Key string
	// Name is a GPU's model, a path, a CPU's id, or a metric's name. Like Key, it is users' text.
	Name string
	// Index is a GPU's index or a CPU's id.
	Index int
	// App identifies an application's series.
	App    *schema.SeriesIdentity
	Series *Series

	scraped scraped
}

// scraped is an application's counter at its last reading.
type scraped struct{ at, value, count float64 }

type partKey struct {
	metric metric.ID
	key    string
}

type parts struct {
	byKey     map[partKey]*Part
	inOrder   [metric.Count][]*Part
	gpus      []schema.GPUIdentity
	scrapedAt float64
}

// Parts returns the node's parts of a metric, in the order in which they were
// first logged. There are none unless the Timeline is [Timeline.Detailed].
func (n *Node) Parts(m metric.ID) []*Part {
	if n == nil || n.parts == nil {
		return nil
	}
	return n.parts.inOrder[m]
}

func (n *Node) dropParts() {
	if n.parts != nil {
		n.kept, n.parts = n.kept-len(n.parts.byKey), nil
	}
}

func (p *parts) noteGPU(id schema.GPUIdentity) {
	same := func(known schema.GPUIdentity) bool {
		return known.UUID == id.UUID && (id.UUID != "" || known.Index == id.Index)
	}
	if p != nil && len(p.gpus) < mostGPUs && !slices.ContainsFunc(p.gpus, same) {
		p.gpus = append(p.gpus, id)
	}
}

// part returns the part like this one, which it adds if need be, or nil if it is not kept.
func (n *Node) part(m metric.ID, like Part) *Part {
	if n.parts == nil || !n.timeline.wants(m) {
		return nil
	}
	key := partKey{m, like.Key}
	p := n.parts.byKey[key]
	if p == nil && len(n.parts.inOrder[m]) < mostParts {
		if n.parts.byKey == nil {
			n.parts.byKey = map[partKey]*Part{}
		}
		p = new(like)
		n.parts.byKey[key], n.parts.inOrder[m] = p, append(n.parts.inOrder[m], p)
		n.kept++
	}
	return p
}

func (n *Node) keepPart(m metric.ID, like Part, w window, r reading) {
	if p := n.part(m, like); p != nil && r.usable() {
		if p.Series == nil {
			p.Series = &Series{}
		}
		r.peak = r.value
		p.Series.add(n.timeline.clip(w), r, n.mostCells())
	}
}

func (n *Node) addScrape(scrape *schema.Scrape) {
	if n.parts == nil || !n.timeline.wants(metric.App) || scrape.T <= 0 {
		return
	}
	previous := n.parts.scrapedAt
	n.parts.scrapedAt = scrape.T
	since := scrape.T - previous
	follows := previous > 0 && since > 0 && since <= 2*n.silentAfter()
	if !follows {
		since = n.interval
	}
	w := windowOf(scrape.T, since)
	for _, s := range scrape.Series {
		like := Part{Key: appKey(s.SeriesIdentity), Name: s.Name, App: new(s.SeriesIdentity)}
		p := n.part(metric.App, like)
		if p == nil {
			continue
		}
		was, value := p.scraped, reading{value: metric.Value(cmp.Or(s.Value, s.Sum)), weight: 1}
		p.scraped = scraped{scrape.T, value.value, opt.Value(s.Count)}
		rise, observations := value.value-was.value, p.scraped.count-was.count
		switch {
		case s.Type == schema.MetricGauge:
		case !follows || was.at != previous:
			continue
		case s.Type == schema.MetricCounter && rise >= 0:
			value.value = rise / since
		case s.Type == schema.MetricHistogram && observations > 0:
			value.value = rise / observations
		default:
			continue
		}
		n.keepPart(metric.App, like, w, value)
	}
}

func appKey(id schema.SeriesIdentity) string {
	if len(id.Labels) == 0 {
		return id.Name
	}
	var labels []string
	for _, name := range slices.Sorted(maps.Keys(id.Labels)) {
		labels = append(labels, fmt.Sprintf("%s=%q", name, id.Labels[name]))
	}
	return id.Name + "{" + strings.Join(labels, ",") + "}"
}
