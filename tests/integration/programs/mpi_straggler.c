/*
 * The last rank computes while the others wait in MPI_Allreduce, and then in MPI_Barrier. Before
 * that, each rank sends SENDS messages round a ring.
 */
#include <mpi.h>
#include <time.h>

#define SENDS 7
#define SIZE 1000
#define STEPS 4
#define OWN_FRAME __attribute__((noinline))

static int rank, size;

static void compute(long milliseconds)
{
	if (rank == size - 1)
		nanosleep(&(struct timespec){ .tv_nsec = milliseconds * 1000 * 1000 }, NULL);
}

static void exchange(void)
{
	static char out[SIZE], in[SIZE];
	MPI_Request request;

	for (int i = 0; i < SENDS; i++) {
		MPI_Irecv(in, SIZE, MPI_CHAR, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
			  &request);
		MPI_Send(out, SIZE, MPI_CHAR, (rank + 1) % size, 0, MPI_COMM_WORLD);
		MPI_Wait(&request, MPI_STATUS_IGNORE);
	}
}

static inline __attribute__((always_inline)) double residual(double own)
{
	double sum;

	MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
	return sum;
}

/* An optimiser makes this call a jump. */
static OWN_FRAME void checkpoint(void)
{
	MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	exchange();
	for (int step = 0; step < STEPS; step++) {
		compute(250);
		residual(step);
	}
	compute(300);
	checkpoint();
	MPI_Finalize();
	return 0;
}
