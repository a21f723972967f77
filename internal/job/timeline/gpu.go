package timeline

import (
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
		of := func(m Metric) *Series {
			if p := n.parts.byKey[partKey{m, gpuKey(id)}]; p != nil {
				return p.Series
			}
			return nil
		}
		gpus = append(gpus, GPU{id, of(GPUBusy), of(GPUWork), of(GPUMemory), of(GPUPower)})
	}
	return gpus
}

func gpuKey(id schema.GPUIdentity) string {
	if id.UUID == "" {
		return strconv.Itoa(id.Index)
	}
	return id.UUID
}

func (n *Node) readGPUs(t *Timeline, w window, s *schema.Sample, all *readings) {
	gpus := s.GPUs
	if metric.Inherited(s) {
		gpus = metric.GPUs(s)
	}
	n.GPUs = max(n.GPUs, len(gpus))
	for i := range gpus {
		g := &gpus[i]
		size := gauge(g.MemTotalBytes, 0).value
		if size == 0 && len(s.GPUMemoryTotal) == len(gpus) { // the inherited arrays are in the same order
			size = float64(s.GPUMemoryTotal[i])
		}
		n.parts.noteGPU(g.GPUIdentity)
		for j, r := range [...]reading{
			gauge(g.UtilPct, 100), gauge(g.SMActivePct, 100),
			gauge(g.MemUsedBytes, size), gauge(g.PowerWatts, gauge(g.PowerLimitWatts, 0).value),
		} {
			m := GPUBusy + Metric(j)
			if !r.usable() {
				continue
			}
			mean := &all[m]
			mean.weight++
			mean.value += (r.value - mean.value) / mean.weight
			mean.limit += (r.limit - mean.limit) / mean.weight
			n.keepPart(t, m, Part{Key: gpuKey(g.GPUIdentity), Name: g.Name, Index: g.Index}, w, r)
		}
	}
}
