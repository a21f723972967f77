// Uses a CPU until it is killed: in its first thread, in another, in the C library, or in a library that it loads.
#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

__attribute__((noinline)) void *compute(void *unused) {
	for (volatile long i = 0;; i++) {
	}
	return unused;
}

char zeros[1 << 16];

__attribute__((noinline)) void MPIR_Wait(void) {
	for (char *volatile text = zeros; !memchr(text, 1, sizeof zeros);) {
	}
}

int main(int argc, char **argv) {
	void *(*run)(void *) = compute;
	pthread_t other;
	if (argc > 2)
		run = (void *(*)(void *))dlsym(dlopen(argv[2], RTLD_NOW), "compute");
	usleep(1000); // one voluntary switch
	if (write(1, "\n", 1) != 1)
		return 1;
	if (!strcmp(argv[1], "wait"))
		MPIR_Wait();
	if (!strcmp(argv[1], "thread") && !pthread_create(&other, NULL, run, NULL))
		pthread_join(other, NULL);
	run(NULL);
}
