package series

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
)

// part is one node's share of one bucket, while its windows are being added.
type part struct {
	index   int64 // the bucket runs from index x width
	attempt int   // 0 while the part is empty
	cpu     weighted
	values  [nodeColumns]weighted
	gpus    []gpuPart
}

type gpuPart struct {
	gpuKey
	values [gpuColumns]weighted
}

func (p *part) add(w *window, length float64) {
	if w.attempt != p.attempt {
		*p = part{index: p.index, attempt: w.attempt, cpu: p.cpu}
	}
	p.cpu.add(w.values[cpuPct], length)
	for i, x := range w.values {
		p.values[i].add(x, length)
	}
	for n, reading := range w.gpus {
		if n >= len(p.gpus) || p.gpus[n].gpuKey != reading.gpuKey {
			n = p.placeOf(reading.gpuKey)
		}
		for i, x := range reading.values {
			p.gpus[n].values[i].add(x, length)
		}
	}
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
	width int64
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
	steps     [nodeColumns]float64
	measuring [nodeColumns]int32
	gpus      []gpuMeans
}

type gpuMeans struct {
	node *node
	gpuKey
	values [gpuColumns]float64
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
	s.cpuUsec, s.hasCPU = s.cpuUsec+math.Round(p.cpu.sum*10), s.hasCPU || p.cpu.weight > 0
	if p.attempt > s.attempt { // attempts never run at once, so their nodes must not be added together
		s.sums = sums{attempt: p.attempt}
	}
	if p.attempt == s.attempt {
		s.add(n)
	}
	*p = part{gpus: p.gpus[:0]}
}

func (s *sums) add(n *node) {
	s.reporting.add(n.number)
	for i, c := range new(Bucket).columns() {
		if figure := n.part.values[i]; figure.weight > 0 {
			s.steps[i] += math.Round(figure.mean() * c.steps)
			s.measuring[i]++
		}
	}
	for _, gpu := range n.part.gpus {
		means := gpuMeans{node: n, gpuKey: gpu.gpuKey}
		for i := range gpu.values {
			means.values[i] = gpu.values[i].mean()
		}
		s.gpus = append(s.gpus, means)
	}
}

// fill gives a bucket its figures. It has its count of reporting nodes.
func (s *slot) fill(b *Bucket) {
	if s.hasCPU {
		b.CPUCoreSeconds = new(s.cpuUsec / 1e6)
	}
	for i, c := range b.columns() {
		nodes := int(s.measuring[i])
		if nodes == 0 {
			continue
		}
		*c.field = new(s.steps[i] / c.steps)
		if nodes < b.NodesReporting {
			if b.NodesByKey == nil {
				b.NodesByKey = map[string]int{}
			}
			b.NodesByKey[c.key] = nodes
		}
	}
	for _, means := range s.gpus {
		gpu := GPU{Hostname: means.node.entry.Hostname, UUID: means.uuid, Index: means.index}
		for i, c := range gpu.columns() {
			if !math.IsNaN(means.values[i]) {
				*c.field = new(math.Round(means.values[i]*c.steps) / c.steps)
			}
		}
		b.GPUs = append(b.GPUs, gpu)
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
