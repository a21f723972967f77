// Package timeline downsamples a job over time, for the terminal and the
// page to draw. It is fed in the same pass as the merge:
//
//	picture := timeline.New(found.Manifest, timeline.Want{Metrics: []metric.ID{metric.CPU, metric.GPUBusy}})
//	settings.Reading.Observe = picture.Observe
//	job, err := settings.Load(found)
//	from, to := picture.Span()
//	cells := picture.Total(metric.CPU).Cells(from, to, 80)
//
// Its memory does not depend on the job's length, since cells double in width
// as a series grows, and hardly on its size, since nodes share a budget: in a
// big job each has fewer cells, and no parts. A Timeline that wants only a
// few hosts keeps those in full detail.
//
// Times are Unix seconds. Observe is safe for concurrent use; everything else
// is for use between reads, and so is all that it returns.
package timeline

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

const (
	// MostDetailed is the most nodes for which parts are kept.
	MostDetailed = 64

	budgetBytes  = 24 << 20 // for all nodes' series
	defaultCells = 512
)

// Want says what to keep. What is not wanted costs nothing.
type Want struct {
	// Metrics are kept as in the log, except that a counter becomes a rate, and CPU use and CPU
	// time become percent of the node's booked CPUs. A node's series of a GPU metric is the mean of
	// its GPUs, and that of Disk is its fullest file system. Core and App have only parts.
	Metrics []metric.ID
	// Kinds keeps the profile's kinds of code.
	Kinds bool
	// Hosts are the nodes to keep, by host name or the scheduler's name; all if empty. Totals are of these.
	Hosts []string
	// Cells is the most cells in a node's series; 512 if zero. A series has
	// between half this and all of it, so ask for twice what is drawn, or more.
	Cells int
	// From and To, unless To is zero, are the only time that is kept.
	From, To float64
}

// A Timeline is a job's nodes and its totals over time.
type Timeline struct {
	want     Want
	manifest schema.Manifest

	nodesLock sync.RWMutex
	nodes     map[string]*Node // by log; nil for a node that is not wanted

	totalsLock sync.Mutex
	totals     []total // in the order of want.Metrics, as are a node's series
	kinds      kindStrip

	dipped []*Series // see ShowStragglers
}

// New returns an empty Timeline of the job that m describes.
func New(m schema.Manifest, want Want) *Timeline {
	want.Cells = max(cmp.Or(want.Cells, defaultCells), fewestCells)
	return &Timeline{want: want, manifest: m, nodes: map[string]*Node{}, totals: make([]total, len(want.Metrics))}
}

// Expect takes a manifest that may have grown, before the job is read further.
func (t *Timeline) Expect(m schema.Manifest) { t.manifest = m }

// Observe is for [summary.Options.Observe].
func (t *Timeline) Observe(entry schema.NodeFiles, record any) {
	if n := t.nodeFor(entry, record); n != nil {
		n.observe(record)
	}
}

func (t *Timeline) nodeFor(entry schema.NodeFiles, record any) *Node {
	t.nodesLock.RLock()
	n, known := t.nodes[entry.Log]
	t.nodesLock.RUnlock()
	if known {
		return n
	}
	n = &Node{Entry: entry, Hostname: entry.Hostname, timeline: t, series: make([]*Series, len(t.want.Metrics))}
	if start, ok := record.(*schema.Start); ok {
		n.Hostname = cmp.Or(start.Hostname, n.Hostname)
	}
	if len(t.want.Hosts) > 0 && !slices.ContainsFunc(t.want.Hosts, n.isCalled) {
		n = nil
	}
	t.nodesLock.Lock()
	defer t.nodesLock.Unlock()
	t.nodes[entry.Log] = n
	return n
}

func (t *Timeline) wants(id metric.ID) bool { return slices.Contains(t.want.Metrics, id) }

// size is the number of nodes that share the budget.
func (t *Timeline) size() int {
	return max(cmp.Or(len(t.want.Hosts), len(t.manifest.Files)+len(t.manifest.EarlierFiles)), 1)
}

// Detailed reports whether the nodes have their parts.
func (t *Timeline) Detailed() bool { return t.size() <= MostDetailed }

// Resolution returns the length, in seconds, of the widest cell in the nodes' series. Each cell lies
// within one column of any grid whose columns begin at the epoch and are a multiple of that.
func (t *Timeline) Resolution() float64 {
	widest := int64(narrowestCell)
	for _, n := range t.Nodes() {
		for _, s := range n.series {
			widest = max(widest, s.width())
		}
		if n.parts != nil {
			for _, p := range n.parts.byKey {
				widest = max(widest, p.Series.width())
			}
		}
	}
	return float64(widest) / 1000
}

// clip returns the part of a window that is wanted, which may be empty.
func (t *Timeline) clip(w window) window {
	if t.want.To == 0 {
		return w
	}
	return window{max(w.from, logfile.Millis(t.want.From)), min(w.to, logfile.Millis(t.want.To))}
}

// Nodes returns the nodes whose logs have a record, those of earlier attempts too, by rank and then name.
func (t *Timeline) Nodes() []*Node {
	nodes := slices.DeleteFunc(slices.Collect(maps.Values(t.nodes)), func(n *Node) bool { return n == nil })
	slices.SortFunc(nodes, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(a.Entry.NodeRank, b.Entry.NodeRank), cmp.Compare(a.Hostname, b.Hostname), cmp.Compare(a.Entry.Log, b.Entry.Log))
	})
	return nodes
}

// Node returns the node of that host name or scheduler's name, or nil. It
// searches them all: to visit many, use [Timeline.Nodes].
func (t *Timeline) Node(name string) *Node {
	var found *Node
	for _, n := range t.nodes {
		if n != nil && n.isCalled(name) && (found == nil || n.Entry.Log < found.Entry.Log) {
			found = n
		}
	}
	return found
}

// Span returns the times of the first and the last record: the axis that all series share. Both are 0 if there is none.
func (t *Timeline) Span() (from, to float64) {
	for _, n := range t.nodes {
		if n != nil && n.First > 0 {
			from, to = min(cmp.Or(from, n.First), n.First), max(to, n.Last)
		}
	}
	return from, to
}
