/*
 * The first rank computes for 10 us between its calls of MPI_Test, until the second one sends. It
 * prints how many seconds that took, and for how many it had a core.
 */
#include <mpi.h>
#include <poll.h>
#include <stdio.h>
#include <time.h>

static double seconds_on_core(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	MPI_Request request;
	int rank, is_done = 0;
	double wall, on_core;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank) {
		poll(NULL, 0, 1000);
		MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
		return MPI_Finalize();
	}
	MPI_Irecv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
	wall = MPI_Wtime();
	on_core = seconds_on_core();
	while (!is_done) {
		const double end = MPI_Wtime() + 10e-6;

		while (MPI_Wtime() < end)
			continue;
		MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
	}
	printf("[%f, %f]\n", MPI_Wtime() - wall, seconds_on_core() - on_core);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
