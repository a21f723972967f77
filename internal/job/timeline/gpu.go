package timeline

import (
	"math"
	"strconv"

	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

// A GPU is one GPU's series, any of which may be nil.
type GPU struct {
	// In a log of logger-rs's a GPU has only its index.
	schema.GPUIdentity
	Busy, Work, Memory, Power *Series
}

// EachGPU returns the node's GPUs, in the order in which they were first logged.
func (n *Node) EachGPU() (gpus []GPU) {
	if n == nil || n.parts == nil {
		return nil
	}
	for _, id := range n.parts.gpus {
		of := func(m metric.ID) *Series {
			if p := n.parts.byKey[partKey{m, gpuKey(id)}]; p != nil {
				return p.Series
			}
			return nil
		}
		gpus = append(gpus, GPU{id, of(metric.GPUBusy), of(metric.GPUWork), of(metric.GPUMemory), of(metric.GPUPower)})
	}
	return gpus
}

func gpuKey(id schema.GPUIdentity) string {
	if id.UUID == "" {
		return strconv.Itoa(id.Index)
	}
	return id.UUID
}

// readGPUs keeps each GPU's reading of a metric, and returns their mean.
func (n *Node) readGPUs(m *metric.Metric, w window, s *schema.Sample, gpus []schema.GPU) (mean reading) {
	for i := range gpus {
		g := &gpus[i]
		r := reading{value: m.GPU(g), weight: 1}
		switch {
		case m.Unit == metric.Percent:
			r.limit = 100
		case m.ID == metric.GPUMemory && g.MemTotalBytes == nil && len(s.GPUMemoryTotal) == len(gpus): // in the same order
			r.limit = float64(s.GPUMemoryTotal[i])
		case m.Limit != 0 && !math.IsNaN(m.Limit.Metric().GPU(g)):
			r.limit = m.Limit.Metric().GPU(g)
		}
		if r.usable() {
			mean.weight++
			mean.value += (r.value - mean.value) / mean.weight
			mean.limit += (r.limit - mean.limit) / mean.weight
			n.keepPart(m.ID, Part{Key: gpuKey(g.GPUIdentity), Name: g.Name, Index: g.Index}, w, r)
		}
	}
	return mean
}
