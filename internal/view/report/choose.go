package report

import (
	"slices"

	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/schema"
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
	nodes, reasons := picture.Nodes(), reasonsByHost(outliers)
	add := func(c choice) {
		if c.node != nil && !slices.ContainsFunc(chosen, func(other choice) bool { return other.node == c.node }) {
			c.reasons = reasons[c.node.Hostname]
			chosen = append(chosen, c)
		}
	}
	for _, host := range asked {
		n := picture.Node(host)
		// The script knows a node by its name as it is shown.
		if i := slices.IndexFunc(nodes, func(n *timeline.Node) bool { return name(n.Hostname) == host }); n == nil && i >= 0 {
			n = nodes[i]
		}
		add(choice{node: n, open: true, asked: true})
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

func reasonsByHost(outliers []timeline.Outlier) map[string][]string {
	reasons := map[string][]string{}
	for _, o := range outliers {
		reasons[o.Hostname] = o.Reasons
	}
	return reasons
}
