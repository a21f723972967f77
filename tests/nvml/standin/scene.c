#include "scene.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static scene shown;

double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_REALTIME, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}

static void parse_line(char *line, device **card)
{
	char *rest, *word = strtok_r(line, " \t", &rest);
	if (!word || shown.count == MOST_DEVICES)
		return;
	device *d = strcmp(word, "driver") == 0 ? &shown.driver : &shown.devices[shown.count++];
	if (strcmp(word, "mig") == 0)
		d->card = *card;
	else if (d != &shown.driver)
		*card = d;
	while ((word = strtok_r(NULL, " \t", &rest)) && d->keys < MOST_KEYS) {
		d->key[d->keys] = strsep(&word, "=");
		d->value[d->keys++] = word ? word : "";
	}
}

scene *current(void)
{
	static char text[1 << 16];
	static double looked;
	static struct stat last;
	const char *path = getenv("NVML_SCENE");
	struct stat info;
	if (!path || fabs(now() - looked) < 0.02)
		return &shown;
	looked = now();
	if (stat(path, &info) != 0 || (info.st_ino == last.st_ino && memcmp(&info.st_mtim, &last.st_mtim, sizeof info.st_mtim) == 0))
		return &shown;
	FILE *file = fopen(path, "r");
	if (!file)
		return &shown;
	text[fread(text, 1, sizeof text - 1, file)] = 0;
	fclose(file);
	last = info;
	shown.written = info.st_mtim.tv_sec + info.st_mtim.tv_nsec / 1e9;
	for (int i = 0; i < shown.count; i++)
		shown.devices[i].card = NULL, shown.devices[i].keys = 0;
	shown.count = shown.driver.keys = 0;
	device *card = NULL;
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		parse_line(line, &card);
	return &shown;
}

const char *written_of(device *d, const char *key)
{
	for (int i = d->keys - 1; i >= 0; i--)
		if (strcmp(d->key[i], key) == 0)
			return d->value[i];
	return NULL;
}

static nvmlReturn_t act_on(const char *value)
{
	static const struct {
		const char *word;
		nvmlReturn_t code;
	} failures[] = {
		{"unsupported", NVML_ERROR_NOT_SUPPORTED},  {"lost", NVML_ERROR_GPU_IS_LOST},
		{"denied", NVML_ERROR_NO_PERMISSION},       {"unknown", NVML_ERROR_UNKNOWN},
		{"unloaded", NVML_ERROR_DRIVER_NOT_LOADED}, {"mismatch", NVML_ERROR_LIB_RM_VERSION_MISMATCH},
	};
	if (!value || *value < 'a')
		return NVML_SUCCESS;
	if (strcmp(value, "crash") == 0)
		raise(SIGSEGV);
	while (strcmp(value, "hang") == 0)
		pause();
	for (unsigned i = 0; i < sizeof failures / sizeof *failures; i++)
		if (strcmp(value, failures[i].word) == 0)
			return failures[i].code;
	return NVML_SUCCESS;
}

nvmlReturn_t text_of(device *d, const char *key, const char **text)
{
	current();
	nvmlReturn_t status = act_on(written_of(d->card ? d->card : d, "all"));
	if (status != NVML_SUCCESS)
		return status;
	*text = written_of(d, key);
	return *text ? act_on(*text) : NVML_ERROR_NOT_SUPPORTED;
}

nvmlReturn_t number_of(device *d, const char *key, double *number)
{
	const char *text;
	nvmlReturn_t status = text_of(d, key, &text);
	if (status != NVML_SUCCESS)
		return status;
	char *rest;
	double age = now() - shown.written;
	*number = strtod(text, &rest);
	if (*rest == '+') {
		*number += strtod(rest + 1, NULL) * age;
	} else if (*rest == '~') {
		double high = strtod(rest + 1, &rest), period = *rest == '/' ? strtod(rest + 1, NULL) : 20;
		*number += (high - *number) * (1 - cos(2 * M_PI * age / period + (d - shown.devices) * 0.4)) / 2;
	}
	return NVML_SUCCESS;
}

static int is_fenced(device *d)
{
	const char *path = written_of(d, "file");
	int fd = path ? open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK) : -1;
	if (fd >= 0)
		close(fd);
	return path && fd < 0 && errno == EPERM;
}

device *child_of(device *card, unsigned n)
{
	scene *s = current();
	for (device *d = s->devices; d < s->devices + s->count; d++)
		if (d->card == card && !is_fenced(d) && n-- == 0)
			return d;
	return NULL;
}
