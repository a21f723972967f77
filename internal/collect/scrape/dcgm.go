package scrape

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	dto "github.com/prometheus/client_model/go"

	"github.com/jobmon/jobmon/schema"
)

// DCGM reads a dcgm-exporter, and returns each GPU's profiling metrics, by UUID. It is an error if the
// exporter has none.
func DCGM(ctx context.Context, url string) (map[string]schema.GPUWork, error) {
	e, err := newEndpoint(url)
	if err != nil {
		return nil, err
	}
	families, err := e.read(ctx, filter{"DCGM_FI_PROF_*"})
	if err != nil {
		return nil, err
	}
	work := workOf(families)
	if len(work) == 0 {
		return nil, fmt.Errorf("%s: has no DCGM_FI_PROF_ metric for a whole GPU; enable them in the exporter's list of counters", e.url.Host)
	}
	return work, nil
}

func workOf(families map[string]*dto.MetricFamily) map[string]schema.GPUWork {
	all := map[string]schema.GPUWork{}
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			uuid, value := gpuOf(labelsOf(metric)), readingOf(metric).Value
			if uuid == "" || value == nil {
				continue
			}
			work := all[uuid]
			if setWork(&work, name, *value); work != (schema.GPUWork{}) {
				work.WorkSource = schema.SourceDCGM
				all[uuid] = work
			}
		}
	}
	return all
}

// gpuOf returns the UUID of the GPU that a line is about. It returns "" for a MIG instance's line that
// has only its card's UUID, because the instance cannot be identified.
func gpuOf(labels map[string]string) string {
	uuid := cmp.Or(labels["UUID"], labels["uuid"])
	if instance := labels["GPU_I_ID"] != "" || labels["GPU_I_PROFILE"] != ""; instance && !strings.HasPrefix(uuid, "MIG-") {
		return ""
	}
	return uuid
}

func setWork(w *schema.GPUWork, name string, value float64) {
	switch strings.TrimPrefix(name, "DCGM_FI_PROF_") {
	// The second names are those of DCGM 4.6 and later.
	case "SM_ACTIVE", "SM_UTIL_RATIO":
		w.SMActivePct = percentOf(value)
	case "SM_OCCUPANCY", "SM_OCCUPANCY_RATIO":
		w.SMOccupancyPct = percentOf(value)
	case "PIPE_TENSOR_ACTIVE", "TENSOR_UTIL_RATIO":
		w.TensorActivePct = percentOf(value)
	case "DRAM_ACTIVE", "DRAM_UTIL_RATIO":
		w.DRAMActivePct = percentOf(value)
	// These four are bytes a second, also where the exporter's list calls them counters.
	case "NVLINK_RX_BYTES":
		w.NVLinkRecvBytesPerSec = rateOf(value)
	case "NVLINK_TX_BYTES":
		w.NVLinkSentBytesPerSec = rateOf(value)
	case "PCIE_RX_BYTES":
		w.PCIeRecvBytesPerSec = rateOf(value)
	case "PCIE_TX_BYTES":
		w.PCIeSentBytesPerSec = rateOf(value)
	}
}

// percentOf converts a ratio. A value slightly over 1 is a rounding error, and one far over is DCGM's
// marker for no data.
func percentOf(ratio float64) *float64 {
	if ratio < 0 || ratio > 1.1 {
		return nil
	}
	return new(math.Round(min(ratio, 1)*1e6) / 1e4)
}

// rateOf returns nil for DCGM's markers for no data, which are the first few numbers from these constants.
func rateOf(value float64) *float64 {
	const blankInt32, blankFloat = 0x7ffffff0, 1 << 47
	if value < 0 || value >= blankFloat || value >= blankInt32 && value <= blankInt32+3 {
		return nil
	}
	return &value
}
