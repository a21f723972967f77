// Package text draws a job in a terminal, from a merged summary and a timeline. It also provides the
// pages, sections and tables that other commands print.
package text

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/jobmon/jobmon/internal/base/human"
	"github.com/jobmon/jobmon/internal/job/timeline"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A View draws one job, as often as more of it is read.
type View struct {
	manifest schema.Manifest
	picture  *timeline.Timeline
	node     string
	opened   *timeline.Timeline // that node's; nil if the whole job is drawn
}

// NewView returns a view of the job that m describes, or of one node of it if node is not empty.
func NewView(m schema.Manifest, node string) *View {
	drawn := []metric.ID{metric.CPU, metric.MemWorking, metric.MemTotal, metric.GPUBusy, metric.GPUWork, metric.GPUMemory}
	if node == "" {
		return &View{manifest: m, picture: timeline.New(m, timeline.Want{Metrics: drawn})}
	}
	return &View{
		manifest: m, picture: timeline.New(m, timeline.Want{}),
		node: node, opened: timeline.New(m, timeline.Want{Metrics: append(drawn, metric.Core), Hosts: []string{node}}),
	}
}

// Observe is for summary.Options.Observe.
func (v *View) Observe(entry schema.NodeFiles, record any) {
	if v.picture.Observe(entry, record); v.opened != nil {
		v.opened.Observe(entry, record)
	}
}

// Expect takes a manifest that may have grown, before the job is read further.
func (v *View) Expect(m schema.Manifest) {
	v.manifest = m
	if v.picture.Expect(m); v.opened != nil {
		v.opened.Expect(m)
	}
}

// Newest returns the time of the last record that was read, in Unix seconds; 0 if there is none.
func (v *View) Newest() float64 {
	_, to := v.picture.Span()
	return to
}

// State returns where the job stands at the time now.
func (v *View) State(m schema.Merged, now time.Time) timeline.State {
	return v.picture.Standing(m, now).State
}

// CheckNode returns an error if the node that was asked for is not one of the job's.
func (v *View) CheckNode(m schema.Merged) error {
	if _, known := v.hostname(m); known || v.node == "" {
		return nil
	}
	var hosts []string
	for _, entry := range v.manifest.Files {
		hosts = append(hosts, entry.Hostname)
	}
	return fmt.Errorf("job %s has no node %q; it has %s", m.JobID, v.node, cmp.Or(human.List(hosts), "none"))
}

// hostname returns the name that the merged summary has for the node that was asked for.
func (v *View) hostname(m schema.Merged) (host string, known bool) {
	if v.opened == nil {
		return "", false
	}
	if n := v.opened.Node(v.node); n != nil {
		return n.Hostname, true
	}
	for _, entry := range slices.Concat(v.manifest.Files, v.manifest.EarlierFiles) {
		if entry.Hostname == v.node || entry.NodeName == v.node {
			return entry.Hostname, true
		}
	}
	return v.node, slices.ContainsFunc(m.PerNode, func(n schema.MergedNode) bool { return n.Hostname == v.node })
}

// Draw returns the job as it stands at the time now.
func (v *View) Draw(s Screen, m schema.Merged, now time.Time) *Page {
	j, p := v.job(m, now), NewPage(s)
	j.header(p)
	p.Blank()
	j.chart(p)
	p.Blank()
	if j.opened != nil {
		j.warnings(p)
		p.Blank()
		j.nodeDetail(p)
		return p
	}
	j.outliers(p)
	qualifier := ""
	if j.State == timeline.Running {
		qualifier = " so far"
	}
	p.cost(m.Cost, m.CostUnknown, qualifier)
	j.warnings(p)
	p.Advice(m.Advice)
	p.Blank()
	j.detail(p)
	p.Blank()
	j.phaseTable(p)
	p.Blank()
	j.groupTables(p)
	p.Blank()
	j.appTable(p)
	return p
}
