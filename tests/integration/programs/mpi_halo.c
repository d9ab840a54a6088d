/*
 * A stencil on a ring of ranks: mpi_halo SLOW_RANK. That rank computes five times as long from a
 * quarter of the steps on. Each rank sends SIZE bytes up the ring in a step, and a quarter of that
 * down.
 */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#define STEPS 40
#define SIZE 65536
#define STEP_MS 20L
#define OWN_FRAME __attribute__((noinline))

static int rank, size;

/* To libfabric, a sleep is a computation. */
static void compute(long milliseconds)
{
	nanosleep(&(struct timespec){ .tv_nsec = milliseconds * 1000 * 1000 }, NULL);
}

static OWN_FRAME void exchange_halos(void)
{
	static char out[SIZE], in[2][SIZE];
	const int up = (rank + 1) % size, down = (rank + size - 1) % size;
	MPI_Request requests[4];

	MPI_Irecv(in[0], SIZE, MPI_CHAR, down, 0, MPI_COMM_WORLD, &requests[0]);
	MPI_Irecv(in[1], SIZE / 4, MPI_CHAR, up, 1, MPI_COMM_WORLD, &requests[1]);
	MPI_Isend(out, SIZE, MPI_CHAR, up, 0, MPI_COMM_WORLD, &requests[2]);
	MPI_Isend(out, SIZE / 4, MPI_CHAR, down, 1, MPI_COMM_WORLD, &requests[3]);
	MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static OWN_FRAME double residual(double own)
{
	double sum;

	MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	return sum;
}

int main(int argc, char **argv)
{
	const long slow_rank = argc > 1 ? strtol(argv[1], NULL, 10) : -1;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	for (int step = 0; step < STEPS; step++) {
		compute(rank == slow_rank && step >= STEPS / 4 ? 5 * STEP_MS : STEP_MS);
		exchange_halos();
		if (step % 5 == 4)
			residual(step);
	}
	MPI_Finalize();
	return 0;
}
