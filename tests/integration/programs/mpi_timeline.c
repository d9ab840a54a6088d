/*
 * A solver in small, which knows what its trace must show. Each step exchanges halos round a ring,
 * computes, with one rank slower than the rest, and reduces. Then rank 0 gathers like messages from
 * the others, in ways that wildcards and late receives make hard to match.
 *
 * Each rank prints its seconds in the two collectives. Rank 0 adds what it gathered: for each size
 * of buffer, the sender and the number of the message that came to it.
 */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#define STEPS 6
#define HALO_SIZE 20000
#define GATHERED_SIZE 776
#define FIRST_ROOM 1000
#define ROUNDS 6
#define MAX_RANKS 16
#define OWN_FRAME __attribute__((noinline))

static int rank, size;
static int gathered[MAX_RANKS * ROUNDS][FIRST_ROOM];

static void compute(long milliseconds)
{
	nanosleep(&(struct timespec){ .tv_nsec = milliseconds * 1000 * 1000 }, NULL);
}

static OWN_FRAME void exchange(void)
{
	static char out[HALO_SIZE], in[HALO_SIZE];
	MPI_Request requests[2];

	MPI_Irecv(in, HALO_SIZE, MPI_CHAR, (rank + size - 1) % size, 0, MPI_COMM_WORLD, requests);
	MPI_Isend(out, HALO_SIZE, MPI_CHAR, (rank + 1) % size, 0, MPI_COMM_WORLD, requests + 1);
	for (int i = 0; i < 2; i++)
		MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static OWN_FRAME double residual(void)
{
	const double started = MPI_Wtime();
	double sum;

	MPI_Allreduce(&started, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* residual */
	return MPI_Wtime() - started;
}

static OWN_FRAME double checkpoint(void)
{
	const double started = MPI_Wtime();

	MPI_Barrier(MPI_COMM_WORLD); /* checkpoint */
	return MPI_Wtime() - started;
}

static int tag_of(int round)
{
	return 1 + round % 2;
}

/* A receive that is cancelled comes first, and the odd rounds are received before the even ones. */
static int gather(void)
{
	MPI_Request requests[MAX_RANKS * ROUNDS];
	int count = 0;

	MPI_Irecv(gathered, 1, MPI_BYTE, 1, tag_of(0), MPI_COMM_WORLD, requests);
	MPI_Cancel(requests);
	MPI_Wait(requests, MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);
	for (int i = 0; i < ROUNDS; i++) {
		const int is_odd = i < ROUNDS / 2;

		for (int from = 1; from < size; from++, count++)
			MPI_Irecv(gathered[count], FIRST_ROOM + count, MPI_BYTE,
				  i % 3 ? MPI_ANY_SOURCE : from,
				  i == ROUNDS - 1 ? MPI_ANY_TAG : tag_of(is_odd), MPI_COMM_WORLD,
				  &requests[count]);
	}
	for (int i = 0; i < count; i++)
		MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
	return count;
}

static int contribute(void)
{
	MPI_Barrier(MPI_COMM_WORLD);
	for (int round = 0; round < ROUNDS; round++) {
		const int message[GATHERED_SIZE / sizeof(int)] = { rank, round };

		MPI_Send(message, GATHERED_SIZE, MPI_BYTE, 0, tag_of(round), MPI_COMM_WORLD);
		compute((rank + round) % 3);
	}
	return 0;
}

int main(int argc, char **argv)
{
	static char line[BUFSIZ];
	double reducing = 0, at_barrier;
	int count;

	MPI_Init(&argc, &argv);
	/* So that the ranks' lines do not mix. MPICH's MPI_Init() turns buffering off. */
	setvbuf(stdout, line, _IOFBF, sizeof(line));
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	if (size < 2 || size > MAX_RANKS)
		MPI_Abort(MPI_COMM_WORLD, 2);
	for (int step = 0; step < STEPS; step++) {
		exchange();
		compute(rank == size - 1 ? 120 : 40);
		reducing += residual();
	}
	compute(rank ? 20 : 200);
	at_barrier = checkpoint();
	count = rank ? contribute() : gather();
	printf("{\"rank\": %d, \"residual\": %f, \"checkpoint\": %f, \"gathered\": [", rank,
	       reducing, at_barrier);
	for (int i = 0; i < count; i++)
		printf("%s[%d, %d, %d]", i ? ", " : "", FIRST_ROOM + i, gathered[i][0],
		       gathered[i][1]);
	puts("]}");
	MPI_Finalize();
	return 0;
}
