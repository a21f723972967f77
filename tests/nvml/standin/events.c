/* XID events. As with a real driver, one from before its card was registered is lost, and only
 * root gets a MIG instance's. */
#include "scene.h"

#include <stdlib.h>
#include <unistd.h>

struct nvmlEventSet_st {
	double told[MOST_DEVICES]; /* up to when; 0 for a card that is not registered */
};

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t *out)
{
	out->handle = calloc(1, sizeof *out->handle);
	return out->handle ? NVML_SUCCESS : NVML_ERROR_MEMORY;
}

nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t d, unsigned long long types, nvmlEventSet_t set)
{
	if (d.handle->card || !(types & nvmlEventTypeXidCriticalError))
		return NVML_ERROR_NOT_SUPPORTED;
	set.handle->told[d.handle - current()->devices] = now();
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t *out, unsigned milliseconds)
{
	scene *s = current();
	for (int i = 0; i < s->count; i++) {
		device *d = &s->devices[i], *card = d->card ? d->card : d;
		const char *text = written_of(d, "xid");
		double *told = &set.handle->told[card - s->devices];
		if (!text || !*told || (d->card && geteuid() != 0))
			continue;
		char *rest;
		unsigned long long xid = strtoull(text, &rest, 10);
		double due = s->written + (*rest == '@' ? strtod(rest + 1, NULL) : 0.02); /* a file's time runs a little behind */
		if (due <= *told || due > now())
			continue;
		*told = due;
		*out = (nvmlEventData_t){{card}, nvmlEventTypeXidCriticalError, xid, d->card ? atoi(written_of(d, "gi")) : -1, -1};
		return NVML_SUCCESS;
	}
	if (milliseconds)
		usleep(milliseconds * 1000);
	return NVML_ERROR_TIMEOUT;
}
