package timeline

import (
	"cmp"
	"math"

	"github.com/jobmon/jobmon/internal/base/opt"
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

	series   [metricCount]*Series
	parts    *parts // nil in a big job
	kept     int    // series, those of parts too
	interval float64
	memLimit float64
	booked   bool // BookedCPUs is from the booking
	counters counters
	diskAt   float64
}

// Series returns the node's own series of a metric, or nil.
func (n *Node) Series(m Metric) *Series {
	if n == nil {
		return nil
	}
	return n.series[m]
}

// Silent reports whether, at that time, the node has not ended and has logged
// nothing for three intervals, and a minute at least.
func (n *Node) Silent(now float64) bool { return !n.Ended && now-n.Last > n.patience() }

func (n *Node) patience() float64 { return metric.SilentAfter(n.interval).Seconds() }

func (n *Node) isCalled(name string) bool {
	return name != "" && (name == n.Hostname || name == n.Entry.Hostname || name == n.Entry.NodeName)
}

// weight is the node's share in a total.
func (n *Node) weight(m Metric) float64 {
	switch m {
	case CPU, CPUUser, CPUSystem:
		return n.BookedCPUs
	case GPUBusy, GPUWork, GPUMemory, GPUPower:
		return float64(n.GPUs)
	}
	return 1
}

func (n *Node) observe(t *Timeline, record any) {
	if !t.Detailed() {
		n.dropParts()
	} else if n.parts == nil {
		n.parts = &parts{}
	}
	switch r := record.(type) {
	case *schema.Start:
		n.begin(t.manifest, r)
	case *schema.Sample:
		n.addSample(t, r)
	case *schema.Disk:
		n.addDisk(t, r)
	case *schema.Scrape:
		n.addScrape(t, r)
	case *schema.End:
		n.Ended, n.Last = true, max(n.Last, r.T)
	}
}

func (n *Node) begin(m schema.Manifest, start *schema.Start) {
	n.Hostname, n.First, n.Last, n.Ended = cmp.Or(start.Hostname, n.Hostname), min(cmp.Or(n.First, start.T), start.T), start.T, false
	n.interval, n.diskAt = start.IntervalSec, start.T
	// jobmon's counters begin at zero; logger-rs's, which logs no interval, do not.
	n.counters = counters{fromZero: start.IntervalSec > 0}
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

// A reading is one metric in one window.
type reading struct {
	value, limit float64
	peak         float64 // between samples, where that is known
	weight       float64 // in the total; 0 if not measured
}

type readings [metricCount]reading

// usable keeps damage out of the sums, which are of float32.
func (r reading) usable() bool { return r.weight > 0 && math.Abs(r.value) < 1e24 }

// keep adds what is wanted of the readings to the node's series, and to the totals.
func (n *Node) keep(t *Timeline, w window, all *readings) {
	for m, r := range all {
		if !t.want.Metrics.has(Metric(m)) || !r.usable() {
			all[m] = reading{}
			continue
		}
		if n.series[m] == nil {
			n.series[m] = &Series{}
			n.kept++
		}
	}
	most := n.mostCells(t)
	for m, r := range all {
		if r.weight > 0 {
			r.peak = cmp.Or(r.peak, r.value)
			n.series[m].add(w, r, most)
		}
	}
	t.addToTotals(w, all, n.interval)
}

func (n *Node) mostCells(t *Timeline) int {
	affordable := (budgetBytes/t.size()/max(n.kept, 1) - seriesBytes) / cellBytes
	return max(min(affordable, t.want.Cells), fewestCells)
}

func (n *Node) addDisk(t *Timeline, disk *schema.Disk) {
	const longestWait = 90 // three readings
	if !t.want.Metrics.has(Disk) || disk.T <= 0 {
		return
	}
	w := windowOf(disk.T, min(disk.T-n.diskAt, max(longestWait, n.patience())))
	n.diskAt = disk.T
	var all readings
	for _, f := range disk.Filesystems {
		r := reading{value: f.UsedPct, limit: 100, weight: 1}
		if r.value >= all[Disk].value {
			all[Disk] = r
		}
		n.keepPart(t, Disk, Part{Key: f.Path, Name: f.Path}, w, r)
	}
	n.keep(t, w, &all)
}
