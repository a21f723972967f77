package report

import (
	"slices"

	"github.com/jobmon/jobmon/internal/job/locate"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
	"github.com/jobmon/jobmon/summary"
)

const (
	fewNodes    = 4  // up to this many are all open, with no heat map
	maxDrawn    = 16 // up to this many are all drawn, though most are folded
	maxOutliers = 6
	maxServers  = 2 // nodes drawn for their application's metrics
)

// A choice is a node that is drawn in full.
type choice struct {
	node    *timeline.Node
	reasons []string // why it is an outlier
	note    string   // why else it is drawn
	open    bool
	asked   bool
}

// choose returns the nodes to draw, those that matter most first.
func choose(picture *timeline.Timeline, m schema.Merged, outliers []timeline.Outlier, asked []string) (chosen []choice) {
	nodes := picture.Nodes()
	reasons := map[string][]string{}
	for _, o := range outliers {
		reasons[o.Hostname] = o.Reasons
	}
	add := func(c choice) {
		if c.node != nil && !slices.ContainsFunc(chosen, func(other choice) bool { return other.node == c.node }) {
			c.reasons = reasons[c.node.Hostname]
			chosen = append(chosen, c)
		}
	}
	for _, name := range asked {
		add(choice{node: picture.Node(name), open: true, asked: true})
	}
	if len(nodes) > fewNodes {
		for _, o := range outliers[:min(len(outliers), maxOutliers)] {
			add(choice{node: picture.Node(o.Hostname), open: true})
		}
		for _, host := range servers(m) {
			add(choice{node: picture.Node(host), note: "runs the application", open: true})
		}
		if i := slices.IndexFunc(nodes, func(n *timeline.Node) bool { return reasons[n.Hostname] == nil }); i >= 0 {
			add(choice{node: nodes[i], note: "like most nodes", open: len(chosen) == 0})
		}
	}
	if len(nodes) <= maxDrawn {
		for _, n := range nodes {
			add(choice{node: n, open: len(nodes) <= fewNodes})
		}
	}
	return chosen
}

func servers(m schema.Merged) (hosts []string) {
	for _, metric := range m.App {
		if len(hosts) < maxServers && !slices.Contains(hosts, metric.Hostname) {
			hosts = append(hosts, metric.Hostname)
		}
	}
	return hosts
}

// A closeUp is a second, more detailed reading of the chosen nodes of a large job.
type closeUp struct {
	hosts   []string
	picture *timeline.Timeline
	reader  *summary.Reader
}

// follow reads only new bytes, unless a node has been chosen that it lacks.
func (c *closeUp) follow(found locate.Job, chosen []choice, growing bool) *closeUp {
	var hosts []string
	narrowed := found.Manifest
	narrowed.Files, narrowed.EarlierFiles = nil, nil
	for _, one := range chosen {
		hosts, narrowed.Files = append(hosts, one.node.Hostname), append(narrowed.Files, one.node.Entry)
	}
	if hosts == nil {
		return c
	}
	if c == nil || slices.ContainsFunc(hosts, func(host string) bool { return !slices.Contains(c.hosts, host) }) {
		picture := timeline.New(found.Manifest, timeline.Want{Metrics: drawnMetrics(), Kinds: true, Hosts: hosts, Cells: seriesCells})
		c = &closeUp{hosts, picture, summary.NewReader(found.FS(), summary.Options{Observe: picture.Observe, Follow: growing})}
	}
	c.picture.Expect(found.Manifest)
	c.reader.Read(narrowed) // the first reading has told what cannot be read
	return c
}

// of returns the node in the most detail that is known.
func (c *closeUp) of(n *timeline.Node) *timeline.Node {
	if c != nil {
		if near := c.picture.Node(n.Hostname); near != nil {
			return near
		}
	}
	return n
}
