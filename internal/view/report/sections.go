package report

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A section is one node, or the whole job, over time.
type section struct {
	ID, Title, Note string
	Node            string // its name, for the script
	Brief           bool   // it is hidden until it is asked for
	Reasons         []string
	Open            bool
	Overlay         overlay
	Charts          []chart
	Maps            []heatMap
	// Omitted says what there was no room for.
	Omitted string
}

// anchor is an id for a node that is safe whatever its name, and lasts as a job grows.
func anchor(n *timeline.Node) string {
	hash := fnv.New64a()
	hash.Write([]byte(n.Entry.Log))
	return fmt.Sprintf("node-%x", hash.Sum64())
}

func (c canvas) wholeJob(picture *timeline.Timeline, m schema.Merged, many bool) section {
	const subject = "All nodes"
	totals := map[metric.ID]*timeline.Series{}
	of := func(id metric.ID) *timeline.Series {
		if totals[id] == nil {
			totals[id] = picture.Total(id)
		}
		return totals[id]
	}
	s := section{ID: "all-nodes", Title: subject, Note: "the mean of the nodes that reported at each moment", Open: true, Overlay: c.overlay(nil, m.Phases)}
	used := ""
	if m.CPUBookingUsedPct != nil {
		used = trace{unit: human.Percent}.values(timeline.Cell{Mean: *m.CPUBookingUsedPct, Peak: of(metric.CPU).Whole().Peak})
	}
	gpus := timeline.GPU{Busy: of(metric.GPUBusy), Work: of(metric.GPUWork), Memory: of(metric.GPUMemory), Power: of(metric.GPUPower)}
	s.Charts = slices.Concat(
		c.chart(subject, c.cpu(of, "of those booked", used)),
		c.chart(subject, c.kinds(picture.Kind, sharesOf(m.Profile))),
		c.chart(subject, c.memory(of, "", m.MemScope, nil, nil)),
		c.chart(subject, c.gpu("GPUs", "the mean GPU", gpus, schema.GPUSummary{})...))
	if many {
		io, network := c.traffic(of)
		s.Charts = slices.Concat(s.Charts, c.chart(subject, io...), c.chart(subject, network...))
	}
	return s
}

// nodeMaps has a row for every node of the job, so that a missing one is a blank line.
func (c canvas) nodeMaps(picture *timeline.Timeline, files []schema.NodeFiles, warnings []schema.Warning, drawn []choice) (maps []heatMap) {
	nodes := picture.Nodes()
	logged := map[string]bool{}
	for _, n := range nodes {
		logged[n.Entry.Log] = true
	}
	for _, entry := range files {
		if !logged[entry.Log] {
			nodes = append(nodes, &timeline.Node{Entry: entry, Hostname: entry.Hostname})
		}
	}
	slices.SortStableFunc(nodes, func(a, b *timeline.Node) int { return cmp.Compare(a.Entry.NodeRank, b.Entry.NodeRank) })
	add := func(style heatStyle, metrics ...metric.ID) {
		rows := make([]heatRow, len(nodes))
		for i, n := range nodes {
			rows[i].name = n.Hostname
			for _, metric := range metrics {
				rows[i].series = cmp.Or(rows[i].series, n.Series(metric))
			}
			rows[i].marked = !logged[n.Entry.Log] && len(nodes)-len(logged) <= maxOutliers
			rows[i].link = c.toNode(n.Hostname)
			if at := slices.IndexFunc(drawn, func(c choice) bool { return c.node.Entry.Log == n.Entry.Log }); at >= 0 {
				rows[i].marked = drawn[at].reasons != nil || drawn[at].asked
			}
		}
		style.noun, style.height = "node", 32*labelHeight
		maps = append(maps, c.heatMap(style, rows)...)
	}
	add(heatStyle{id: "map-cpu", title: "CPU on each node", colour: "user", unit: human.Percent}, metric.CPU)
	add(heatStyle{id: "map-gpu", title: "GPUs busy on each node", colour: "work", unit: human.Percent}, metric.GPUBusy, metric.GPUWork)
	add(heatStyle{id: "map-memory", title: "Peak memory on each node", colour: "memory", unit: size, byPeak: true}, metric.MemWorking, metric.MemTotal)
	// Tall maps would push the outliers far down the page.
	for i := 1; i < len(maps); i++ {
		maps[i].Open = maps[i].Height <= 240 || maps[i].ID == "map-gpu" || slices.ContainsFunc(warnings, func(w schema.Warning) bool {
			return w.Kind == schema.WarningMemory || w.Kind == schema.WarningOOM
		})
	}
	return maps
}

func (c canvas) sectionOf(n *timeline.Node, reasons []string, m schema.Merged) section {
	warnings := slices.DeleteFunc(slices.Clone(m.Warnings), func(w schema.Warning) bool { return w.Hostname != n.Hostname && w.Hostname != "" })
	return section{ID: anchor(n), Title: name(n.Hostname), Node: name(n.Hostname), Reasons: reasons, Overlay: c.overlay(warnings, m.Phases)}
}

// briefNode is what a saved page has of a node that it has no room to draw in full.
func (c canvas) briefNode(n *timeline.Node, reasons []string, m schema.Merged) section {
	c.grid = c.coarse
	s := c.sectionOf(n, reasons, m)
	s.Brief, s.Open, s.Note = true, true, "in brief"
	onlyTotal := func(id metric.ID) *timeline.Series {
		if id != metric.CPU {
			return nil
		}
		return n.Series(id)
	}
	s.Charts = slices.Concat(
		c.chart(s.Title, c.cpu(onlyTotal, "of "+human.Number(n.BookedCPUs)+" booked", "")),
		c.chart(s.Title, c.memory(n.Series, "", m.MemScope, nil, nil)),
		c.chart(s.Title, c.gpu("GPUs", "the mean GPU", timeline.GPU{Busy: n.Series(metric.GPUBusy), Work: n.Series(metric.GPUWork)}, schema.GPUSummary{})...))
	return s
}

// unseenGPUs returns a node's share of the booked GPUs that no node has logged. Those go to the nodes that have logged none.
func unseenGPUs(m schema.Manifest, logged []*timeline.Node, n *timeline.Node) int {
	left, without := opt.Value(opt.Value(m.Booking).NGPUs), max(m.NodesExpected, len(logged))
	for _, other := range logged {
		if other.GPUs > 0 {
			left, without = left-other.GPUs, without-1
		}
	}
	if n.GPUs > 0 || left <= 0 {
		return 0
	}
	return (left + without - 1) / without
}

func (c canvas) node(one choice, n *timeline.Node, m schema.Merged, unseenGPUs int) section {
	s := c.sectionOf(n, one.reasons, m)
	s.Note, s.Open = one.note, one.open
	add := func(strips ...strip) { s.Charts = append(s.Charts, c.chart(s.Title, strips...)...) }

	var known schema.MergedNode
	var used string
	var totalPeak *uint64
	if i := slices.IndexFunc(m.PerNode, func(k schema.MergedNode) bool { return k.Hostname == n.Hostname }); i >= 0 {
		known, totalPeak = m.PerNode[i], &m.PerNode[i].MemPeakBytes
		used = trace{unit: human.Percent}.values(timeline.Cell{Mean: timeline.BookingUsedPct(known), Peak: n.Series(metric.CPU).Whole().Peak})
	} else if len(m.Attempts) > 1 {
		s.Note = human.Join(", ", s.Note, "only in an earlier attempt")
	}
	add(c.cpu(n.Series, "of "+human.Number(n.BookedCPUs)+" booked", used))
	add(c.kinds(n.Kind, known.Profile))
	add(c.memory(n.Series, "", known.MemScope, known.MemWorkingPeakBytes, totalPeak), c.disk(n.Parts(metric.Disk)))

	gpus, apps := n.EachGPU(), n.Parts(metric.App)
	for _, g := range gpus[:min(len(gpus), c.parts)] {
		var summary schema.GPUSummary
		if i := slices.IndexFunc(m.GPUs, func(k schema.GPUSummary) bool { return k.Hostname == n.Hostname && k.GPUIdentity == g.GPUIdentity }); i >= 0 {
			summary = m.GPUs[i]
		}
		add(c.gpu(gpuTitle(g.GPUIdentity), name(strings.TrimPrefix(metric.GPUModel(g.GPUIdentity), "NVIDIA ")), g, summary)...)
	}
	for i := range min(unseenGPUs, c.parts) {
		add(c.gpu(fmt.Sprint("GPU ", i), "booked", timeline.GPU{Busy: &timeline.Series{}}, schema.GPUSummary{})...)
	}
	io, network := c.traffic(n.Series)
	add(io...)
	add(network...)
	apps = slices.DeleteFunc(slices.Clone(apps), func(p *timeline.Part) bool { return p.Series == nil })
	for _, part := range apps[:min(len(apps), c.parts)] {
		add(c.app(part))
	}
	if omitted := human.Join(" and ", beyond(len(gpus), c.parts, "more GPU"), beyond(len(apps), c.parts, "more application metric")); omitted != "" {
		s.Omitted = "Not drawn: " + omitted + "."
	}
	if s.Charts == nil {
		s.Omitted = "It has logged no sample."
	}
	s.Maps = c.cores(n, s.ID, m.Sources)
	return s
}

func beyond(all, shown int, noun string) string {
	if all <= shown {
		return ""
	}
	return human.Count(all-shown, noun)
}

func gpuTitle(id schema.GPUIdentity) string {
	if strings.HasPrefix(id.UUID, "MIG-") {
		return fmt.Sprintf("GPU %d %s", id.Index, human.Clip(id.UUID, len("MIG-41b3")))
	}
	return fmt.Sprint("GPU ", id.Index)
}

func (c canvas) cores(n *timeline.Node, id string, sources []schema.SourceCoverage) []heatMap {
	parts := slices.Clone(n.Parts(metric.Core))
	slices.SortFunc(parts, func(a, b *timeline.Part) int { return cmp.Compare(a.Index, b.Index) })
	var rows []heatRow
	for _, part := range parts {
		rows = append(rows, heatRow{name: "CPU " + part.Name, series: part.Series})
	}
	maps := c.heatMap(heatStyle{id: id + "-cores", title: "Each core of " + name(n.Hostname), colour: "user", noun: "CPU", unit: human.Percent, height: 200}, rows)
	shared := slices.ContainsFunc(sources, func(s schema.SourceCoverage) bool {
		return s.Name == schema.SourceCores && s.Scope == schema.ScopeCpuset
	})
	for i := range maps {
		if maps[i].Caption = "Each core"; shared {
			maps[i].Note = "whoever used it"
		}
	}
	return maps
}
