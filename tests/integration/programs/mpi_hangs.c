/*
 * Four ranks that hang, or only seem to: mpi_hangs SCENE. Each first posts two receives that stay,
 * as libraries do, and prints "ready". The tests compile it for each MPI, and find a line by its
 * comment.
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ODD_RANK 2
#define STANDING_TAG 7000
#define LIFETIME_S 120

static int rank, size, value, sum;

static void ring(void)
{
	MPI_Ssend(&value, 1, MPI_INT, (rank + 1) % size, 1, MPI_COMM_WORLD); /* ring */
	MPI_Recv(&sum, 1, MPI_INT, (rank + size - 1) % size, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void reduce(void)
{
	MPI_Allreduce(&value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* reduce */
}

static void collectives(void)
{
	if (rank == 1)
		MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD); /* broadcast */
	else
		reduce();
}

/* To libfabric, a sleep is a computation. */
static void computes(void)
{
	if (rank == ODD_RANK)
		sleep(LIFETIME_S);
	reduce();
}

static void stopped(void)
{
	if (rank == ODD_RANK)
		raise(SIGSTOP);
	reduce();
}

static void killed(void)
{
	if (rank == ODD_RANK) {
		/* The others' sends must not meet a closed socket. */
		usleep(300000);
		raise(SIGKILL);
	}
	MPI_Recv(&sum, 1, MPI_INT, ODD_RANK, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void tags(void)
{
	if (rank == 0)
		MPI_Send(&value, 1, MPI_INT, 1, 43, MPI_COMM_WORLD);
	if (rank == 1)
		MPI_Recv(&sum, 1, MPI_INT, 0, 42, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* tags */
	MPI_Barrier(MPI_COMM_WORLD);
}

static void any_source(void)
{
	MPI_Recv(&sum, 1, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void stopped_worker(void)
{
	if (rank == ODD_RANK)
		raise(SIGSTOP);
	any_source();
}

static void skips(void)
{
	if (rank == ODD_RANK)
		MPI_Finalize();
	else
		MPI_Barrier(MPI_COMM_WORLD);
}

static void only_tests(void)
{
	static MPI_Request request;

	MPI_Irecv(&sum, 1, MPI_INT, rank ^ 1, 1, MPI_COMM_WORLD, &request);
	for (int is_done = 0; !is_done;)
		MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
}

/* Ranks 0 and 1 wait for each other, beside a receive from a silent rank. */
static void pair_waits(void)
{
	static MPI_Request unawaited;
	MPI_Request request;

	if (rank >= 2)
		sleep(LIFETIME_S);
	MPI_Irecv(&value, 1, MPI_INT, ODD_RANK, 2, MPI_COMM_WORLD, &unawaited);
	MPI_Irecv(&sum, 1, MPI_INT, rank ^ 1, 1, MPI_COMM_WORLD, &request);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void server(void)
{
	if (rank)
		sleep(LIFETIME_S);
	any_source();
}

static void all_compute(void)
{
	sleep(LIFETIME_S);
}

/* Ranks 0 and 1 wait for a pair that is at work. */
static void busy_pair(void)
{
	if (rank < 2)
		MPI_Recv(&sum, 1, MPI_INT, rank + 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	for (;;) {
		MPI_Sendrecv(&value, 1, MPI_INT, rank ^ 1, 2, &sum, 1, MPI_INT, rank ^ 1, 2,
			     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		usleep(1000);
	}
}

/* A computation of 3 s, and then one as long as it likes. */
static void long_steps(void)
{
	if (rank == ODD_RANK)
		sleep(3);
	reduce();
	if (rank == 0)
		puts("second step");
	computes();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		{ "ring", ring },
		{ "collectives", collectives },
		{ "computes", computes },
		{ "stopped", stopped },
		{ "killed", killed },
		{ "tags", tags },
		{ "any_source", any_source },
		{ "stopped_worker", stopped_worker },
		{ "skips", skips },
		{ "only_tests", only_tests },
		{ "pair_waits", pair_waits },
		{ "server", server },
		{ "busy_pair", busy_pair },
		{ "all_compute", all_compute },
		{ "long_steps", long_steps },
	};
	static MPI_Request standing[2];
	static int boxes[2];

	alarm(LIFETIME_S);
	setvbuf(stdout, NULL, _IOLBF, 0);
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	MPI_Irecv(boxes, 1, MPI_INT, MPI_ANY_SOURCE, STANDING_TAG, MPI_COMM_WORLD, standing);
	MPI_Irecv(boxes + 1, 1, MPI_INT, (rank + 1) % size, STANDING_TAG, MPI_COMM_WORLD,
		  standing + 1);
	/* This connects all pairs, which needs both ends to poll. */
	for (int step = 1; step < size; step++)
		MPI_Sendrecv(&value, 1, MPI_INT, (rank + step) % size, 0, &sum, 1, MPI_INT,
			     (rank + size - step) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	MPI_Barrier(MPI_COMM_WORLD);
	puts("ready");
	for (size_t i = 0; argc > 1 && i < sizeof(scenes) / sizeof(*scenes); i++)
		if (strcmp(argv[1], scenes[i].name) == 0)
			scenes[i].run();
	return EXIT_FAILURE;
}
