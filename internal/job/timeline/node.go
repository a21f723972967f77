package timeline

import (
	"cmp"
	"slices"

	"github.com/jobmon/jobmon/internal/base/opt"
	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A Node is one log over time. A nil Node has no series and no parts.
type Node struct {
	Entry    schema.NodeFiles
	Hostname string
	// First and Last are the times of its first record, and of its last sample, start or end.
	First, Last float64
	// Ended is true if its last segment has its job_end.
	Ended bool
	// BookedCPUs is its share of the booking, else the size of its cpuset; 0 if neither is known.
	BookedCPUs float64
	// GPUs is the most GPUs in one sample.
	GPUs int

	timeline *Timeline
	meter    *logfile.Meter // nil between segments
	series   []*Series
	kinds    kindStrip
	parts    *parts // nil in a big job
	kept     int    // series, those of parts too
	interval float64
	memLimit float64
	memPeak  uint64 // the kernel's, at the last sample
	booked   bool   // BookedCPUs is from the booking
	diskAt   float64
}

// Series returns the node's own series of a metric, or nil.
func (n *Node) Series(id metric.ID) *Series {
	if n == nil || n.timeline == nil || !n.timeline.wants(id) { // a view may make up a Node for one that has no log
		return nil
	}
	return n.series[slices.Index(n.timeline.want.Metrics, id)]
}

// Silent reports whether, at that time, the node has not ended and has logged
// nothing for three intervals, and a minute at least.
func (n *Node) Silent(now float64) bool { return !n.Ended && now-n.Last > n.silentAfter() }

func (n *Node) silentAfter() float64 { return metric.SilentAfter(n.interval).Seconds() }

func (n *Node) isCalled(name string) bool {
	return name != "" && (name == n.Hostname || name == n.Entry.Hostname || name == n.Entry.NodeName)
}

// weight is the node's share in a total.
func (n *Node) weight(m *metric.Metric) float64 {
	switch {
	case m.Limit == metric.CPUsAllowed:
		return n.BookedCPUs
	case m.Scope == metric.OfGPU:
		return float64(n.GPUs)
	}
	return 1
}

func (n *Node) observe(record any) {
	if !n.timeline.Detailed() {
		n.dropParts()
	} else if n.parts == nil {
		n.parts = &parts{}
	}
	if n.meter == nil {
		n.meter = new(logfile.Meter)
	}
	r := n.meter.Add(record)
	defer n.meter.Release()
	if r.Begins {
		n.begin(n.timeline.manifest, &r.Segment.Start)
	}
	switch event := r.Value.(type) {
	case *schema.Sample:
		n.First, n.Last, n.interval = min(n.First, event.T), event.T, r.Segment.IntervalSec
		n.addWindow(r.Window)
	case *schema.Disk:
		n.addDisk(event)
	case *schema.ProfileWindow:
		n.addProfile(event)
	case *schema.Scrape:
		n.addScrape(event)
	case *schema.End:
		n.Ended, n.Last, n.meter = true, max(n.Last, event.T), nil
	}
}

func (n *Node) begin(m schema.Manifest, start *schema.Start) {
	began := max(start.T, 0.001) // a lost job_start's time is worked out, and may be anything
	n.Hostname, n.First, n.Last, n.Ended = cmp.Or(start.Hostname, n.Hostname), min(cmp.Or(n.First, began), began), began, false
	n.interval, n.diskAt, n.memPeak = start.IntervalSec, began, 0
	if n.parts != nil {
		n.parts.scrapedAt = 0
	}

	booking := cmp.Or(m.Booking, start.Booking, &schema.Booking{})
	nodes := float64(max(m.NodesExpected, len(m.Files), opt.Or(start.NumNodes, 1)))
	n.BookedCPUs, n.booked = float64(len(start.AllowedCPUs)), true
	if own := cmp.Or(start.BookedCPUs, n.Entry.BookedCPUs); own != nil && *own > 0 {
		n.BookedCPUs = float64(*own)
	} else if n.booked = booking.NCPUs != nil && *booking.NCPUs > 0; n.booked {
		n.BookedCPUs = float64(*booking.NCPUs) / max(nodes, 1)
	}
	if n.memLimit = float64(start.BookedMemBytes); !start.BookedMemIsPerNode {
		n.memLimit = float64(opt.Or(booking.MemBytes, start.BookedMemBytes)) / max(nodes, 1)
	}
}
