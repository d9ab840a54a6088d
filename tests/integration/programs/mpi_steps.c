/*
 * mpi_steps [RANK MS]: in each step the ranks pass a message round a ring, compute for 20 ms, and
 * reduce. That rank computes for MS instead. What they send is the same either way.
 */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#define STEPS 10
#define SIZE 4096
#define STEP_MS 20L

int main(int argc, char **argv)
{
	static char out[SIZE], in[SIZE];
	double own = 1, sum;
	int rank, size;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int step = 0; step < STEPS; step++) {
		const long ms = argc > 2 && rank == strtol(argv[1], NULL, 10)
					? strtol(argv[2], NULL, 10)
					: STEP_MS;

		MPI_Sendrecv(out, SIZE, MPI_CHAR, (rank + 1) % size, 0, in, SIZE, MPI_CHAR,
			     (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		nanosleep(&(struct timespec){ .tv_nsec = ms * 1000 * 1000 }, NULL);
		MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	}
	MPI_Finalize();
	return 0;
}
