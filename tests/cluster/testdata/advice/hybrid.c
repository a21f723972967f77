// An MPI program whose OpenMP threads compute for the given number of seconds.
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	double end = omp_get_wtime() + atof(argv[1]);
#pragma omp parallel
	while (omp_get_wtime() < end)
		for (volatile int i = 0; i < 1000000; i++) {
		}
	return MPI_Finalize();
}
