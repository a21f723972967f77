// An MPI program: mpi MODE SECONDS.
//
//   balanced  Every rank computes as much as the others between reductions.
//   chatty    The ranks compute for only a microsecond or so between reductions.
//   spin      After that time, every rank receives a message that nobody sends.
//   sleep     The same, but the ranks sleep between polls.
#include <mpi.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile double sink;

static void compute(long steps) {
	for (long i = 0; i < steps; i++)
		sink = sink * 0.5 + (double)i;
}

int main(int argc, char **argv) {
	MPI_Init(&argc, &argv);
	const char *mode = argv[1];
	double until = MPI_Wtime() + atof(argv[2]);
	for (int more = 1; more;) {
		compute(strcmp(mode, "chatty") == 0 ? 50 : 100000000);
		int mine = MPI_Wtime() < until;
		MPI_Allreduce(&mine, &more, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
	}
	int message, done = 0;
	if (strcmp(mode, "spin") == 0)
		MPI_Recv(&message, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (strcmp(mode, "sleep") == 0) {
		MPI_Request request;
		MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
		for (; !done; usleep(10000))
			MPI_Test(&request, &done, MPI_STATUS_IGNORE);
	}
	return MPI_Finalize();
}
