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
	e.add("gpu_busy_ratio", "Time in which any kernel ran, however small.", l, ratio(g.UtilPct))
	e.add("gpu_memory_used_bytes", "GPU memory in use.", l, metric.Float(g.MemUsedBytes))
	e.add("gpu_memory_size_bytes", "The GPU's memory.", l, metric.Float(g.MemTotalBytes))
	e.add("gpu_memory_busy_ratio", "Time in which memory was read or written.", l, ratio(g.MemBusyPct))
	e.add("gpu_sm_clock_hertz", "The SMs' clock.", l, times(g.SMClockMHz, 1e6))
	e.add("gpu_temperature_celsius", "The chip's temperature.", l, g.TempC)
	e.add("gpu_memory_temperature_celsius", "The memory's temperature.", l, g.MemTempC)
	e.add("gpu_power_watts", "The card's power.", l, g.PowerWatts)
	e.add("gpu_power_limit_watts", "The power limit that is enforced.", l, g.PowerLimitWatts)
	e.add("gpu_energy_joules_total", "The card's energy.", l, g.EnergyJoules)
	for _, reason := range g.ThrottleReasons {
		e.add("gpu_throttled", "1 for each reason that holds the GPU's clocks down.", l.with("reason", reason), count(1))
	}

	e.add("gpu_sm_active_ratio", "The share of SMs with work.", l, ratio(g.SMActivePct))
	e.add("gpu_sm_occupancy_ratio", "Resident warps, as a share of the most that fit.", l, ratio(g.SMOccupancyPct))
	e.add("gpu_tensor_active_ratio", "Time in which the tensor cores worked.", l, ratio(g.TensorActivePct))
	e.add("gpu_dram_active_ratio", "Use of the memory's bandwidth.", l, ratio(g.DRAMActivePct))
	e.add("gpu_nvlink_receive_bytes_per_second", "Traffic received over NVLink.", l, g.NVLinkRecvBytesPerSec)
	e.add("gpu_nvlink_transmit_bytes_per_second", "Traffic sent over NVLink.", l, g.NVLinkSentBytesPerSec)
	e.add("gpu_pcie_receive_bytes_per_second", "Traffic received over PCIe.", l, g.PCIeRecvBytesPerSec)
	e.add("gpu_pcie_transmit_bytes_per_second", "Traffic sent over PCIe.", l, g.PCIeSentBytesPerSec)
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
