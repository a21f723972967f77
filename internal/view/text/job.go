package text

import (
	"cmp"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/outcome"
	"github.com/jobmon/jobmon/schema"
)

// job holds everything that is needed to draw the view once.
type job struct {
	schema.Merged
	timeline.Standing
	picture  *timeline.Timeline
	booking  schema.Booking
	nodes    []*node // the last attempt's, reporting or not
	opened   *node   // nil if the whole job is drawn
	from, to float64 // the time axis

	standOut []timeline.Outlier // only where the nodes are folded
	folded   bool
}

// node is what is known of one node. Any of its pointers may be nil.
type node struct {
	name    string
	entry   schema.NodeFiles
	summary *schema.MergedNode
	series  *timeline.Node
	gpus    []schema.GPUSummary
	unseen  int // GPUs that it is assumed to have booked, because it has logged none
}

func (v *View) job(m schema.Merged, now time.Time) *job {
	m.Outcome = outcome.Of(&m, now)
	j := &job{Merged: m, Standing: v.picture.Standing(m, now), picture: v.picture}
	j.from, j.to = v.picture.Span()
	v.picture.ShowStragglers(m.Warnings)
	var booked *schema.Booking
	if len(m.Attempts) > 0 {
		booked = m.Attempts[len(m.Attempts)-1].Booking
	}
	j.booking = opt.Value(cmp.Or(booked, v.manifest.Booking))
	j.nodes = v.nodes(m)
	j.shareOutGPUs()
	if host, known := v.hostname(m); known {
		j.opened = &node{name: host, gpus: slices.DeleteFunc(slices.Clone(m.GPUs), func(g schema.GPUSummary) bool { return g.Hostname != host })}
		if i := slices.IndexFunc(j.nodes, func(n *node) bool { return n.name == host }); i >= 0 {
			j.opened = j.nodes[i]
		}
		v.opened.ShowStragglers(m.Warnings)
		j.opened.series = v.opened.Node(v.node)
	} else if j.folded = j.tooMany(); j.folded {
		j.standOut = v.picture.Outliers(m)
	}
	return j
}

// nodes come from the manifest, so that they are there before any sample.
func (v *View) nodes(m schema.Merged) (nodes []*node) {
	byLog, byName := map[string]*timeline.Node{}, map[string]*node{}
	for _, n := range v.picture.Nodes() {
		byLog[n.Entry.Log] = n
	}
	for _, entry := range v.manifest.Files {
		n := &node{name: entry.Hostname, entry: entry, series: byLog[entry.Log]}
		if n.series != nil {
			n.name = n.series.Hostname
		}
		nodes, byName[n.name] = append(nodes, n), n
	}
	for i := range m.PerNode {
		line := &m.PerNode[i]
		n := byName[line.Hostname]
		if n == nil { // only its summary is left, and the manifest has the scheduler's name for it
			at := slices.IndexFunc(nodes, func(n *node) bool {
				return n.series == nil && n.summary == nil && line.NodeRank != nil && n.entry.NodeRank == *line.NodeRank
			})
			if at < 0 {
				at, nodes = len(nodes), append(nodes, &node{})
			}
			n = nodes[at]
			n.name, byName[line.Hostname] = line.Hostname, n
		}
		n.summary = line
	}
	for _, g := range m.GPUs {
		if n := byName[g.Hostname]; n != nil {
			n.gpus = append(n.gpus, g)
		}
	}
	return nodes
}

// shareOutGPUs gives the booked GPUs that no node has logged to the nodes that have logged none.
func (j *job) shareOutGPUs() {
	const maxPerNode = 64
	left := opt.Value(j.booking.NGPUs)
	var without []*node
	for _, n := range j.nodes {
		if left -= n.loggedGPUs(); n.loggedGPUs() == 0 {
			without = append(without, n)
		}
	}
	for i, n := range without {
		n.unseen = min(max(left+len(without)-i-1, 0)/(len(without)-i), maxPerNode)
		left -= n.unseen
	}
}

func (n *node) loggedGPUs() int {
	if n.series == nil {
		return len(n.gpus)
	}
	return max(len(n.gpus), n.series.GPUs)
}

func isPositive[N int | uint64 | float64](n *N) bool { return n != nil && *n > 0 }
