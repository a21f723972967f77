/* GPU performance monitoring, whose values lie between two samples. */
#include "scene.h"

#include <stdlib.h>

struct nvmlGpmSample_st {
	device *of;
	double taken;
};

nvmlReturn_t nvmlGpmQueryDeviceSupport(nvmlDevice_t d, nvmlGpmSupport_t *out)
{
	out->isSupportedDevice = written_of(d.handle, "sm_active") != NULL;
	return out->version == NVML_GPM_SUPPORT_VERSION ? NVML_SUCCESS : NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
}

nvmlReturn_t nvmlGpmSampleAlloc(nvmlGpmSample_t *out)
{
	out->handle = calloc(1, sizeof *out->handle);
	return out->handle ? NVML_SUCCESS : NVML_ERROR_MEMORY;
}

static nvmlReturn_t take(device *d, nvmlGpmSample_t sample)
{
	const char *text;
	*sample.handle = (struct nvmlGpmSample_st){d, now()};
	return text_of(d, "sm_active", &text);
}

/* Given a MIG instance, this answers for the whole card, which no caller may pass off as the instance's. */
nvmlReturn_t nvmlGpmSampleGet(nvmlDevice_t d, nvmlGpmSample_t sample)
{
	return take(d.handle->card ? d.handle->card : d.handle, sample);
}

nvmlReturn_t nvmlGpmMigSampleGet(nvmlDevice_t d, unsigned id, nvmlGpmSample_t sample)
{
	device *instance;
	double its;
	for (unsigned i = 0; (instance = child_of(d.handle, i)); i++)
		if (number_of(instance, "gi", &its) == NVML_SUCCESS && its == id)
			return take(instance, sample);
	return NVML_ERROR_INVALID_ARGUMENT;
}

static const char *key_of(unsigned metric)
{
	switch (metric) {
	case NVML_GPM_METRIC_SM_UTIL: return "sm_active";
	case NVML_GPM_METRIC_SM_OCCUPANCY: return "occupancy";
	case NVML_GPM_METRIC_ANY_TENSOR_UTIL: return "tensor";
	case NVML_GPM_METRIC_DRAM_BW_UTIL: return "dram";
	case NVML_GPM_METRIC_PCIE_TX_PER_SEC: return "pcie_tx_mib";
	case NVML_GPM_METRIC_PCIE_RX_PER_SEC: return "pcie_rx_mib";
	case NVML_GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC: return "nvlink_tx_mib";
	case NVML_GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC: return "nvlink_rx_mib";
	}
	return "other_metric";
}

nvmlReturn_t nvmlGpmMetricsGet(nvmlGpmMetricsGet_t *get)
{
	struct nvmlGpmSample_st *first = get->sample1.handle, *second = get->sample2.handle;
	if (!first->of || first->of != second->of || second->taken - first->taken <= 0.1)
		return NVML_ERROR_INVALID_ARGUMENT;
	for (nvmlGpmMetric_t *m = get->metrics; m < get->metrics + get->numMetrics; m++)
		m->nvmlReturn = number_of(second->of, key_of(m->metricId), &m->value);
	return NVML_SUCCESS;
}
