/*
 * An MPI job that times its own waits: waiting SCENE SECONDS. Each rank prints a line of JSON with
 * its wall time and the time in each call that waits, in seconds.
 *
 *   uneven  the first rank computes longest before a barrier, and the last before an allreduce
 *   brief   pairs take turns to compute for 20 us, while the other waits in MPI_Recv
 *   testing every second rank calls MPI_Test between computations of 50 us, and never waits
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int rank, size;
static double in_barrier, in_allreduce, in_recv;

#define TIMED(total, call)                       \
	do {                                     \
		const double from = MPI_Wtime(); \
                                                 \
		call;                            \
		(total) += MPI_Wtime() - from;   \
	} while (0)

static void compute(double seconds)
{
	const double end = MPI_Wtime() + seconds;

	while (MPI_Wtime() < end)
		continue;
}

static void uneven(double seconds)
{
	for (double passed = 0, start = MPI_Wtime(); passed < seconds;) {
		compute(rank == 0 ? 4e-3 : 0.5e-3);
		TIMED(in_barrier, MPI_Barrier(MPI_COMM_WORLD));
		compute(rank == size - 1 ? 2e-3 : 0.5e-3);
		passed = MPI_Wtime() - start;
		TIMED(in_allreduce,
		      MPI_Allreduce(MPI_IN_PLACE, &passed, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD));
	}
}

static void brief(double seconds)
{
	const double end = MPI_Wtime() + seconds;
	int goes_on = 1;

	for (int turn = 0; goes_on; turn++) {
		if (turn % 2 != rank % 2) {
			TIMED(in_recv, MPI_Recv(&goes_on, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD,
						MPI_STATUS_IGNORE));
			continue;
		}
		compute(20e-6);
		goes_on = MPI_Wtime() < end;
		MPI_Send(&goes_on, 1, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD);
	}
}

static void testing(double seconds)
{
	MPI_Request request;
	int is_done = 0;

	if (rank % 2) {
		compute(seconds);
		MPI_Send(NULL, 0, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD);
		return;
	}
	MPI_Irecv(NULL, 0, MPI_INT, rank ^ 1, 0, MPI_COMM_WORLD, &request);
	while (!is_done) {
		compute(50e-6);
		MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
	}
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
	double start;

	if (argc != 3)
		return 2;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, (int[64]){ 0 }, 1, MPI_INT, MPI_COMM_WORLD);
	start = MPI_Wtime();
	(!strcmp(argv[1], "uneven")  ? uneven
	 : !strcmp(argv[1], "brief") ? brief
				     : testing)(strtod(argv[2], NULL));
	printf("{\"rank\": %d, \"wall\": %f, \"MPI_Barrier\": %f, \"MPI_Allreduce\": %f, "
	       "\"MPI_Recv\": %f}\n",
	       rank, MPI_Wtime() - start, in_barrier, in_allreduce, in_recv);
	fflush(stdout);
	return MPI_Finalize();
}
