//go:build cgo

package nvml

import (
	"math"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/jobmon/jobmon/schema"
)

const (
	workFields = "sm_active_pct and the other work metrics"
	// shortestProfile is a little over the 100 ms that GPM needs between samples.
	shortestProfile = 120 * time.Millisecond
)

// profile is a device's GPU performance monitoring (GPM) state. GPM's metrics are means over the time
// between two samples.
type profile struct {
	last, next nvml.GpmSample // nil without GPM
	taken      time.Time      // of last
	samples    int
	work       schema.GPUWork
}

func (d *device) openProfile() {
	sampler := "nvmlGpmSampleGet"
	if d.isMIG() {
		sampler = "nvmlGpmMigSampleGet"
	}
	if !d.canCall(workFields, "nvmlGpmQueryDeviceSupport", "nvmlGpmSampleAlloc", sampler, "nvmlGpmMetricsGet") || d.instanceID < 0 {
		return
	}
	support, answer := d.card.GpmQueryDeviceSupport()
	if answer == nvml.ERROR_NOT_SUPPORTED || answer == nvml.SUCCESS && support.IsSupportedDevice == 0 {
		d.gaps.Note(workFields, "no GPM before Hopper")
		return
	}
	if !d.succeeded(workFields, answer) {
		return
	}
	last, first := nvml.GpmSampleAlloc()
	next, second := nvml.GpmSampleAlloc()
	if d.succeeded(workFields, first) && d.succeeded(workFields, second) {
		d.profile = profile{last: last, next: next}
	}
}

func (d *device) work() schema.GPUWork {
	p := &d.profile
	if p.next == nil || d.fatal != nvml.SUCCESS {
		return schema.GPUWork{}
	}
	if time.Since(p.taken) < shortestProfile {
		return p.work
	}
	var answer nvml.Return
	if d.isMIG() {
		answer = d.card.GpmMigSampleGet(d.instanceID, p.next)
	} else {
		answer = d.card.GpmSampleGet(p.next)
	}
	if p.work = (schema.GPUWork{}); d.succeeded(workFields, answer) {
		taken := time.Now()
		if p.samples++; p.samples > 1 {
			d.compare(&p.work)
		}
		p.last, p.next, p.taken = p.next, p.last, taken
	}
	return p.work
}

// compare fills in w from the two samples. Each metric has a status of its own.
func (d *device) compare(w *schema.GPUWork) {
	metrics := []struct {
		id      nvml.GpmMetricId
		field   string
		into    **float64
		convert func(float64) *float64
	}{
		{nvml.GPM_METRIC_SM_UTIL, "sm_active_pct", &w.SMActivePct, percent},
		{nvml.GPM_METRIC_SM_OCCUPANCY, "sm_occupancy_pct", &w.SMOccupancyPct, percent},
		{nvml.GPM_METRIC_ANY_TENSOR_UTIL, "tensor_active_pct", &w.TensorActivePct, percent},
		{nvml.GPM_METRIC_DRAM_BW_UTIL, "dram_active_pct", &w.DRAMActivePct, percent},
		{nvml.GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC, "nvlink_recv_bytes_per_sec", &w.NVLinkRecvBytesPerSec, fromMiB},
		{nvml.GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC, "nvlink_sent_bytes_per_sec", &w.NVLinkSentBytesPerSec, fromMiB},
		{nvml.GPM_METRIC_PCIE_RX_PER_SEC, "pcie_recv_bytes_per_sec", &w.PCIeRecvBytesPerSec, fromMiB},
		{nvml.GPM_METRIC_PCIE_TX_PER_SEC, "pcie_sent_bytes_per_sec", &w.PCIeSentBytesPerSec, fromMiB},
	}
	if d.isMIG() {
		metrics = metrics[:4] // the links are the card's
	}
	get := nvml.GpmMetricsGetType{NumMetrics: uint32(len(metrics)), Sample1: d.profile.last, Sample2: d.profile.next}
	for i, m := range metrics {
		get.Metrics[i].MetricId = uint32(m.id)
	}
	if !d.succeeded(workFields, nvml.GpmMetricsGet(&get)) {
		return
	}
	for i, m := range metrics {
		if result := &get.Metrics[i]; d.succeeded(m.field, nvml.Return(result.NvmlReturn)) {
			if *m.into = d.valid(m.field, m.convert(result.Value)); *m.into != nil {
				w.WorkSource = "gpm"
			}
		}
	}
}

func fromMiB(mib float64) *float64 {
	if mib >= 0 && mib < 1<<40 {
		return new(math.Round(mib * (1 << 20)))
	}
	return nil
}
