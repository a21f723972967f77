// An OpenMP program of two threads that times itself. Usage: threads SECONDS FIRST OTHER
// In each step, thread 0 does FIRST units of work and the other thread OTHER.
// It prints the CPU time outside that work, and in all.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double seconds(clockid_t clock) {
	struct timespec t;
	clock_gettime(clock, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

int main(int argc, char **argv) {
	if (argc != 4)
		return 2;
	double worked = 0, end = seconds(CLOCK_MONOTONIC) + atof(argv[1]);
	long steps = 0;
	for (; seconds(CLOCK_MONOTONIC) < end; steps++) {
#pragma omp parallel num_threads(2) reduction(+ : worked)
		{
			long units = atol(argv[2 + omp_get_thread_num()]);
			double before = seconds(CLOCK_THREAD_CPUTIME_ID);
			volatile double x = 1;
			for (long i = 0; i < units * 1000; i++)
				x = x * 0.999999 + 1e-6;
			worked += seconds(CLOCK_THREAD_CPUTIME_ID) - before;
		}
	}
	double all = seconds(CLOCK_PROCESS_CPUTIME_ID);
	printf("threads waited %.3f of %.3f steps %ld\n", all - worked, all, steps);
	return 0;
}
