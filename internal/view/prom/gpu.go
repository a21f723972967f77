package prom

import (
	"maps"
	"slices"
	"strconv"

	"github.com/jobmon/jobmon/internal/job/live"
	"github.com/jobmon/jobmon/internal/metric"
	"github.com/jobmon/jobmon/schema"
)

func (e *Exposition) addGPUs(node labels, job live.Job, n live.Node) {
	indexes := map[string]string{} // a GPU that is lost may have none
	if n.Last != nil {
		for _, gpu := range n.Last.GPUs {
			indexes[gpu.UUID] = strconv.Itoa(gpu.Index)
		}
	}
	labelsOf := func(uuid string) labels { return node.with("uuid", uuid).with("index", indexes[uuid]) }
	if s := n.Sample; s != nil {
		scope := schema.ScopeJob
		if s.GPUIsNodeScoped {
			scope = schema.ScopeNode
		}
		for _, gpu := range metric.GPUs(s) {
			l := node.with("uuid", gpu.UUID).with("index", strconv.Itoa(gpu.Index))
			e.add("gpu_info", "Always 1. Its labels say which job and user hold the GPU.",
				l.with("model", gpu.Name).with("parent_uuid", gpu.ParentUUID).with("scope", scope), count(1))
			if job.HasFresh(gpu) {
				e.addReading(l, gpu)
			}
		}
	}
	if n.Health != nil {
		for _, health := range n.Health.GPUs {
			e.addHealth(labelsOf(health.UUID), health)
		}
	}
	for _, uuid := range slices.Sorted(maps.Keys(n.XIDs)) {
		e.add("gpu_last_xid", "The number of the latest XID error in the last minute.", labelsOf(uuid), count(n.XIDs[uuid]))
	}
}

func (e *Exposition) addReading(l labels, g schema.GPU) {
	for id := range metric.Count {
		if m := id.Metric(); m.Scope == metric.OfGPU {
			e.addMetric("", m, l, m.GPU(&g))
		}
	}
	for _, reason := range g.ThrottleReasons {
		e.add("gpu_throttled", "1 for each reason that holds the GPU's clocks down.", l.with("reason", reason), count(1))
	}
}

func (e *Exposition) addHealth(l labels, h schema.GPUHealth) {
	e.add("gpu_lost", "1 if the driver can no longer reach the GPU.", l, truth(&h.Lost))
	e.add("gpu_ecc_uncorrected_errors_total", "Memory errors that ECC could not correct.", l, metric.Float(h.ECCUncorrected))
	e.add("gpu_pcie_replays_total", "PCIe packets that had to be sent again.", l, metric.Float(h.PCIeReplays))
	e.add("gpu_nvlink_errors_total", "Errors on the GPU's NVLinks.", l, metric.Float(h.NVLinkErrors))
	e.add("gpu_retired_pages", "Memory pages retired in the card's life.", l, metric.Float(h.RetiredPages))
	e.add("gpu_remapped_rows", "Memory rows remapped in the card's life.", l, metric.Float(h.RemappedRows))
	e.add("gpu_remap_pending", "1 if a remapping waits for a reset.", l, truth(h.RemapPending))
	e.add("gpu_remap_failed", "1 if a remapping has failed.", l, truth(h.RemapFailed))
}
