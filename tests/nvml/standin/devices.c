/* Finding devices, and the values that take one call. */
#include "scene.h"

#include <stdio.h>
#include <string.h>

/* READ stores a key's number, or returns the driver's error. */
#define READ(handle_, key, into) \
	do { \
		double number; \
		nvmlReturn_t status = number_of(handle_.handle, key, &number); \
		if (status != NVML_SUCCESS) \
			return status; \
		into = number; \
	} while (0)

#define GETTER(function, type, key) \
	nvmlReturn_t function(nvmlDevice_t d, type *out) \
	{ \
		READ(d, key, *out); \
		return NVML_SUCCESS; \
	}

GETTER(nvmlDeviceGetPowerUsage, unsigned, "power_mw")
GETTER(nvmlDeviceGetEnforcedPowerLimit, unsigned, "limit_mw")
GETTER(nvmlDeviceGetPowerManagementLimit, unsigned, "set_limit_mw")
GETTER(nvmlDeviceGetTotalEnergyConsumption, unsigned long long, "energy_mj")
GETTER(nvmlDeviceGetCurrentClocksEventReasons, unsigned long long, "throttle")
GETTER(nvmlDeviceGetCurrentClocksThrottleReasons, unsigned long long, "throttle")
GETTER(nvmlDeviceGetPcieReplayCounter, unsigned, "pcie_replays")
GETTER(nvmlDeviceGetGpuInstanceId, unsigned, "gi")
GETTER(nvmlDeviceGetComputeInstanceId, unsigned, "ci")
GETTER(nvmlDeviceGetNumaNodeId, unsigned, "numa_node")

static int attached_all;

/* attach notes an opened card in the file that the driver's key "opened" names. */
static void attach(device *card)
{
	const char *path = written_of(&current()->driver, "opened");
	FILE *file = path && card && !card->card ? fopen(path, "a") : NULL;
	if (file) {
		fprintf(file, "%s\n", written_of(card, "uuid"));
		fclose(file);
	}
}

nvmlReturn_t nvmlShutdown(void) { return NVML_SUCCESS; }

nvmlReturn_t nvmlInitWithFlags(unsigned flags)
{
	const char *text;
	if (!(flags & NVML_INIT_FLAG_NO_ATTACH))
		return nvmlInit_v2();
	return written_of(&current()->driver, "init") ? text_of(&current()->driver, "init", &text) : NVML_SUCCESS;
}

nvmlReturn_t nvmlInit_v2(void)
{
	for (unsigned n = 0; child_of(NULL, n); n++)
		attach(child_of(NULL, n));
	attached_all = 1;
	const char *text;
	device *driver = &current()->driver;
	if (written_of(driver, "chatter")) {
		puts("WARNING: infoROM is corrupted");
		fflush(stdout);
	}
	return written_of(driver, "init") ? text_of(driver, "init", &text) : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count)
{
	for (*count = 0; child_of(NULL, *count);)
		++*count;
	return NVML_SUCCESS;
}

static nvmlReturn_t hand_out(device *d, nvmlDevice_t *out, nvmlReturn_t if_none)
{
	const char *uuid;
	attach(d);
	return (out->handle = d) ? text_of(d, "uuid", &uuid) : if_none;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *out)
{
	return hand_out(child_of(NULL, index), out, NVML_ERROR_INVALID_ARGUMENT);
}

/* The nth card is at the address n+1. */
nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *address, nvmlDevice_t *out)
{
	unsigned bus;
	if (sscanf(address, "%*x:%x", &bus) != 1 || (written_of(&current()->driver, "must_attach") && !attached_all))
		return NVML_ERROR_NOT_FOUND;
	return hand_out(child_of(NULL, bus - 1), out, NVML_ERROR_NOT_FOUND);
}

GETTER(nvmlDeviceGetMinorNumber, unsigned, "minor")

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t d, unsigned *count, nvmlProcessInfo_t *out)
{
	unsigned room = *count;
	READ(d, "processes", *count);
	if (*count > room)
		return NVML_ERROR_INSUFFICIENT_SIZE;
	for (unsigned i = 0; i < *count; i++)
		READ(d, "process_mem", out[i].usedGpuMemory);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMigDeviceHandleByIndex(nvmlDevice_t d, unsigned index, nvmlDevice_t *out)
{
	return hand_out(child_of(d.handle, index), out, NVML_ERROR_NOT_FOUND);
}

nvmlReturn_t nvmlDeviceGetMigMode(nvmlDevice_t d, unsigned *mode, unsigned *pending)
{
	*mode = *pending = child_of(d.handle, 0) != NULL;
	return *mode ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t nvmlDeviceGetMaxMigDeviceCount(nvmlDevice_t d, unsigned *count)
{
	*count = child_of(d.handle, 0) ? 7 : 0;
	return NVML_SUCCESS;
}

static nvmlReturn_t copy_text(nvmlDevice_t d, const char *key, char *out, unsigned size)
{
	const char *text;
	nvmlReturn_t status = text_of(d.handle, key, &text);
	if (status != NVML_SUCCESS)
		return status;
	snprintf(out, size, "%s", text);
	while ((out = strchr(out, '_')))
		*out = ' ';
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t d, char *out, unsigned size) { return copy_text(d, "uuid", out, size); }

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t d, char *out, unsigned size) { return copy_text(d, "name", out, size); }

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t d, nvmlUtilization_t *out)
{
	READ(d, "util", out->gpu);
	READ(d, "mem_busy", out->memory);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t d, nvmlMemory_v2_t *out)
{
	if (out->version != nvmlMemory_v2)
		return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	READ(d, "mem_total", out->total);
	READ(d, "mem_used", out->used);
	READ(d, "mem_reserved", out->reserved);
	out->free = out->total - out->used - out->reserved;
	return NVML_SUCCESS;
}

/* This older call counts the driver's own memory as used. */
nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t d, nvmlMemory_t *out)
{
	unsigned long long reserved;
	READ(d, "mem_total", out->total);
	READ(d, "mem_used", out->used);
	READ(d, "mem_reserved", reserved);
	out->used += reserved;
	out->free = out->total - out->used;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t d, nvmlClockType_t clock, unsigned *out)
{
	READ(d, clock == NVML_CLOCK_SM ? "sm_clock" : "other_clock", *out);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t d, nvmlTemperatureSensors_t sensor, unsigned *out)
{
	if (written_of(d.handle, "deprecates"))
		return NVML_ERROR_DEPRECATED;
	READ(d, sensor == NVML_TEMPERATURE_GPU ? "temp" : "other_temp", *out);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t d, nvmlTemperature_t *out)
{
	READ(d, out->sensorType == NVML_TEMPERATURE_GPU ? "temp" : "other_temp", out->temperature);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t d, nvmlMemoryErrorType_t type, nvmlEccCounterType_t counter, unsigned long long *out)
{
	READ(d, type == NVML_MEMORY_ERROR_TYPE_UNCORRECTED && counter == NVML_VOLATILE_ECC ? "ecc" : "other_ecc", *out);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetRetiredPages(nvmlDevice_t d, nvmlPageRetirementCause_t cause, unsigned *count, unsigned long long *pages)
{
	unsigned room = *count;
	READ(d, cause == NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR ? "retired_dbe" : "retired_sbe", *count);
	if (*count > room)
		return NVML_ERROR_INSUFFICIENT_SIZE;
	memset(pages, 0, *count * sizeof *pages);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t d, unsigned *corrected, unsigned *uncorrected, unsigned *pending, unsigned *failed)
{
	READ(d, "rows_corrected", *corrected);
	READ(d, "rows_uncorrected", *uncorrected);
	READ(d, "remap_pending", *pending);
	READ(d, "remap_failed", *failed);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t d, unsigned link, nvmlEnableState_t *out)
{
	unsigned links;
	READ(d, "nvlinks", links);
	*out = NVML_FEATURE_ENABLED;
	return link < links ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetNvLinkErrorCounter(nvmlDevice_t d, unsigned link, nvmlNvLinkErrorCounter_t counter, unsigned long long *out)
{
	unsigned links;
	READ(d, "nvlinks", links);
	READ(d, "nvlink_replays", *out);
	if (counter != NVML_NVLINK_ERROR_DL_REPLAY)
		*out = 0;
	return link < links ? NVML_SUCCESS : NVML_ERROR_INVALID_ARGUMENT;
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t d, int count, nvmlFieldValue_t *fields)
{
	for (nvmlFieldValue_t *f = fields; f < fields + count; f++) {
		double number = 0;
		const char *key = f->fieldId == NVML_FI_DEV_MEMORY_TEMP ? "mem_temp"
			: f->fieldId == NVML_FI_DEV_NVLINK_COUNT_RCV_ERRORS ? "nvlink5_errors" : "other_field";
		f->nvmlReturn = number_of(d.handle, key, &number);
		if (f->fieldId == NVML_FI_DEV_MEMORY_TEMP) {
			f->value.ullVal = -1; /* only the member that valueType names is defined */
			f->valueType = NVML_VALUE_TYPE_UNSIGNED_INT, f->value.uiVal = number;
		} else {
			f->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG, f->value.ullVal = number;
		}
	}
	return NVML_SUCCESS;
}
