package series

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/jobmon/jobmon/internal/logfile"
	"github.com/jobmon/jobmon/internal/metric"
)

// reading is what a node keeps of its latest window, by column. NaN was not measured.
type reading struct {
	attempt int
	cpuSec  float64
	values  []float64
	gpus    []gpuKey
	ofGPUs  []float64 // each GPU's columns in turn
}

type gpuKey struct {
	uuid  string
	index int
}

func (r *reading) take(record *logfile.Record, c *columns) {
	w := record.Window
	r.attempt, r.cpuSec = record.Segment.Attempt(), w.Increase(metric.CPUTime)
	r.values, r.gpus, r.ofGPUs = r.values[:0], r.gpus[:0], r.ofGPUs[:0]
	if w.Sample == nil {
		return
	}
	for _, column := range c.node {
		r.values = append(r.values, column.in(w))
	}
	for gpus, i := metric.GPUs(w.Sample), 0; i < len(gpus); i++ {
		r.gpus = append(r.gpus, gpuKey{gpus[i].UUID, gpus[i].Index})
		for _, column := range c.gpu {
			r.ofGPUs = append(r.ofGPUs, column.GPU(&gpus[i]))
		}
	}
}

// part is one node's share of one bucket, while its windows are being added.
type part struct {
	index   int64
	attempt int // 0 while the part is empty
	cpu     metric.Mean
	values  []metric.Mean
	gpus    []gpuPart
}

type gpuPart struct {
	gpuKey
	values []metric.Mean
}

func (p *part) add(r *reading, length, share float64) {
	if r.attempt != p.attempt {
		p.attempt, p.gpus = r.attempt, p.gpus[:0]
		clear(p.values)
	}
	p.cpu.Add(r.cpuSec, share)
	p.values = addEach(p.values, r.values, length)
	for n, key := range r.gpus {
		values := r.ofGPUs[n*len(r.ofGPUs)/len(r.gpus) : (n+1)*len(r.ofGPUs)/len(r.gpus)]
		if n >= len(p.gpus) || p.gpus[n].gpuKey != key {
			n = p.placeOf(key)
		}
		p.gpus[n].values = addEach(p.gpus[n].values, values, length)
	}
}

func addEach(means []metric.Mean, values []float64, weight float64) []metric.Mean {
	if len(means) < len(values) {
		means = make([]metric.Mean, len(values))
	}
	for i, x := range values {
		means[i].Add(x, weight)
	}
	return means
}

// placeOf goes by the UUID where there is one: a GPU's index can differ between segments.
func (p *part) placeOf(key gpuKey) int {
	n := slices.IndexFunc(p.gpus, func(g gpuPart) bool { return g.uuid == key.uuid && (key.uuid != "" || g.index == key.index) })
	if n < 0 {
		n, p.gpus = len(p.gpus), append(p.gpus, gpuPart{gpuKey: key})
	}
	return n
}

// grid is the buckets that are being filled. It has none for a time that no
// node measured, so a gap of days costs nothing.
type grid struct {
	logfile.Grid
	columns
	mutex sync.Mutex
	slots map[int64]*slot
}

type slot struct {
	cpuUsec float64 // of every attempt
	hasCPU  bool
	sums
}

// sums are the nodes of one attempt, added up.
type sums struct {
	attempt   int
	reporting nodeSet
	totals    []total // by column
	gpus      []gpuSums
}

type total struct {
	steps float64
	nodes int
}

type gpuSums struct {
	node *node
	gpuKey
	steps []float64
}

// take adds a node's part to its bucket, and empties it.
func (g *grid) take(n *node) {
	p := &n.part
	if p.attempt == 0 {
		return
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	s := g.slots[p.index]
	if s == nil {
		s = new(slot)
		g.slots[p.index] = s
	}
	s.cpuUsec, s.hasCPU = s.cpuUsec+math.Round(p.cpu.Sum*1e6), s.hasCPU || p.cpu.Weight > 0
	if p.attempt > s.attempt { // attempts never run at once, so their nodes must not be added together
		s.sums = sums{attempt: p.attempt, totals: make([]total, len(g.node))}
	}
	if p.attempt == s.attempt {
		s.add(n, &g.columns)
	}
	p.attempt, p.cpu = 0, metric.Mean{}
}

func (s *sums) add(n *node, c *columns) {
	s.reporting.add(n.number)
	for i, mean := range n.part.values {
		if mean.Weight > 0 {
			s.totals[i].steps += math.Round(mean.Value() * c.node[i].steps)
			s.totals[i].nodes++
		}
	}
	for _, gpu := range n.part.gpus {
		steps := make([]float64, len(gpu.values))
		for i, mean := range gpu.values {
			steps[i] = math.Round(mean.Value() * c.gpu[i].steps)
		}
		s.gpus = append(s.gpus, gpuSums{n, gpu.gpuKey, steps})
	}
}

// fill gives a bucket its values. It has its count of reporting nodes.
func (s *slot) fill(b *Bucket, c *columns) {
	if s.hasCPU {
		b.CPUCoreSeconds = new(s.cpuUsec / 1e6)
	}
	for i, total := range s.totals {
		if total.nodes == 0 {
			continue
		}
		if c.node[i].set(b, total.steps); total.nodes < b.NodesReporting {
			if b.NodesByKey == nil {
				b.NodesByKey = map[string]int{}
			}
			b.NodesByKey[c.node[i].Series] = total.nodes
		}
	}
	for n, sums := range s.gpus {
		b.GPUs = append(b.GPUs, GPU{Hostname: sums.node.Hostname, UUID: sums.uuid, Index: sums.index})
		for i, steps := range sums.steps {
			c.gpu[i].set(&b.GPUs[n], steps)
		}
	}
	slices.SortFunc(b.GPUs, func(x, y GPU) int {
		return cmp.Or(strings.Compare(x.Hostname, y.Hostname), cmp.Compare(x.Index, y.Index), strings.Compare(x.UUID, y.UUID))
	})
}

// nodeSet holds a bit for each node, by its number.
type nodeSet []uint64

func (s *nodeSet) add(number int) {
	*s = append(*s, make(nodeSet, max(number/64+1-len(*s), 0))...)
	(*s)[number/64] |= 1 << (number % 64)
}

func (s nodeSet) has(number int) bool {
	return number/64 < len(s) && s[number/64]&(1<<(number%64)) != 0
}
