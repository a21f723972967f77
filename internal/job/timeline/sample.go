package timeline

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A reading is one metric in one window.
type reading struct {
	value, limit float64
	peak         float64 // between samples, where that is known
	weight       float64 // in the total; 0 if not measured
}

// usable keeps NaN and damage out of the sums, which are of float32.
func (r reading) usable() bool { return r.weight > 0 && math.Abs(r.value) < 1e24 }

func (n *Node) addWindow(from *logfile.Window) {
	s, w := from.Sample, window{max(min(from.From, from.To-1), 0), max(from.To, 1)}
	if !n.booked && len(s.AllowedCPUs) > 0 {
		n.BookedCPUs = float64(len(s.AllowedCPUs))
	}
	if s.MemLimitBytes != nil {
		n.memLimit = float64(*s.MemLimitBytes)
	}
	gpus := metric.GPUs(s)
	n.GPUs = max(n.GPUs, len(gpus))
	for i := range gpus {
		n.parts.noteGPU(gpus[i].GPUIdentity)
	}

	all := make([]reading, 0, metric.Count)
	for _, id := range n.timeline.want.Metrics {
		var r reading
		switch m := id.Metric(); {
		case m.Scope == metric.OfGPU:
			r = n.readGPUs(m, w, s, gpus)
		case from.DtSec < logfile.ShortestRateSec && (m.Kind == metric.Counter || m.Unit == metric.Percent):
		case id == metric.Core:
			n.readCores(w, s)
		default:
			r = n.read(m, from)
		}
		all = append(all, r)
	}
	n.keep(w, all)
}

func (n *Node) read(m *metric.Metric, from *logfile.Window) reading {
	r := reading{value: from.Value(m.ID), weight: n.weight(m)}
	switch {
	case m.Limit == metric.CPUsAllowed && m.Unit == metric.Seconds:
		r.value, r.limit = 100*r.value/n.BookedCPUs, 100
		// The counters include CPU time that was found late, which the window's own use leaves out.
		if used, counted := from.Value(metric.CPU), 100*from.Value(metric.CPUTime); counted > used+1 {
			r.value *= used / counted
		}
	case m.Limit == metric.CPUsAllowed:
		r.value, r.limit = r.value/n.BookedCPUs, 100
	case m.Limit == metric.MemLimit:
		r.limit = n.memLimit
	case m.Unit == metric.Percent:
		r.limit = 100
	}
	if peak := from.Sample.CgroupMemPeakBytes; m.ID == metric.MemTotal && peak != nil {
		if n.memPeak > 0 && *peak > n.memPeak {
			r.peak = float64(*peak)
		}
		n.memPeak = *peak
	}
	return r
}

func (n *Node) readCores(w window, s *schema.Sample) {
	if n.parts == nil {
		return
	}
	for _, id := range s.AllowedCPUs {
		if id >= 0 && id < len(s.SystemPerCPUPct) {
			name := strconv.Itoa(id)
			n.keepPart(metric.Core, Part{Key: name, Name: name, Index: id}, w, reading{value: s.SystemPerCPUPct[id], limit: 100, weight: 1})
		}
	}
}

func (n *Node) addDisk(disk *schema.Disk) {
	const longestWait = 90 // three readings
	place := slices.Index(n.timeline.want.Metrics, metric.Disk)
	if place < 0 || disk.T <= 0 {
		return
	}
	w := windowOf(disk.T, min(disk.T-n.diskAt, max(longestWait, n.silentAfter())))
	n.diskAt = disk.T
	all := make([]reading, len(n.series))
	for _, f := range disk.Filesystems {
		r := reading{value: f.UsedPct, limit: 100, weight: 1}
		if r.value >= all[place].value {
			all[place] = r
		}
		n.keepPart(metric.Disk, Part{Key: f.Path, Name: f.Path}, w, r)
	}
	n.keep(w, all)
}

// keep adds a reading of each wanted metric to the node's series, and to the totals.
func (n *Node) keep(w window, all []reading) {
	w = n.timeline.clip(w)
	for i, r := range all {
		if !r.usable() {
			all[i] = reading{}
		} else if n.series[i] == nil {
			n.series[i] = &Series{}
			n.kept++
		}
	}
	most := n.mostCells()
	for i, r := range all {
		if r.weight > 0 {
			r.peak = cmp.Or(r.peak, r.value)
			n.series[i].add(w, r, most)
		}
	}
	if !w.empty() {
		n.timeline.addToTotals(w, all, n.interval)
	}
}

func (n *Node) mostCells() int {
	affordable := (budgetBytes/n.timeline.size()/max(n.kept, 1) - seriesBytes) / cellBytes
	return max(min(affordable, n.timeline.want.Cells), fewestCells)
}
