// An MPI program that times itself. Usage: ranks SECONDS FIRST OTHERS
// In each step, rank 0 does FIRST units of work and every other rank OTHERS, and then all reduce.
// Each rank prints its CPU time in MPI and in all.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double seconds(clockid_t clock) {
	struct timespec t;
	clock_gettime(clock, &t);
	return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

__attribute__((noinline)) double compute(long units) {
	volatile double x = 1;
	for (long i = 0; i < units * 1000; i++)
		x = x * 0.999999 + 1e-6;
	return x;
}

int main(int argc, char **argv) {
	if (argc != 4)
		return 2;
	int rank, done = 0;
	long steps = 0;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	double in_mpi = seconds(CLOCK_THREAD_CPUTIME_ID), end = seconds(CLOCK_MONOTONIC) + atof(argv[1]);
	for (; !done; steps++) {
		compute(atol(argv[rank == 0 ? 2 : 3]));
		int late = seconds(CLOCK_MONOTONIC) > end;
		double before = seconds(CLOCK_THREAD_CPUTIME_ID);
		MPI_Allreduce(&late, &done, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
		in_mpi += seconds(CLOCK_THREAD_CPUTIME_ID) - before;
	}
	printf("rank %d waited %.3f of %.3f steps %ld\n", rank, in_mpi, seconds(CLOCK_THREAD_CPUTIME_ID), steps);
	return MPI_Finalize();
}
