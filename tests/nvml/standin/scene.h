/* The scene: the devices that the stand-in shows. Package nvml says how it is written. */
#define NVML_NO_UNVERSIONED_FUNC_DEFS 1
#include <nvml.h>

#define MOST_DEVICES 64
#define MOST_KEYS 64

struct nvmlDevice_st {
	struct nvmlDevice_st *card; /* of a MIG instance */
	int keys;
	const char *key[MOST_KEYS], *value[MOST_KEYS];
};
typedef struct nvmlDevice_st device;

typedef struct {
	device driver, devices[MOST_DEVICES];
	int count;
	double written; /* Unix seconds */
} scene;

double now(void);

/* current returns the scene, read again if its file has been replaced. */
scene *current(void);

/* text_of and number_of answer as the driver would: they may fail, hang or crash. */
nvmlReturn_t text_of(device *d, const char *key, const char **text);
nvmlReturn_t number_of(device *d, const char *key, double *number);

/* written_of returns a key's value as it is written, or NULL. */
const char *written_of(device *d, const char *key);

/* child_of returns the card's nth MIG instance or, for NULL, the nth card. */
device *child_of(device *card, unsigned n);
