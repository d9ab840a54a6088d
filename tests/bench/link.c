/*
 * Two MPI ranks that time their own transfers: link SCENE COUNT [NUMBER]. One of them prints the
 * median of COUNT times, in seconds. They share a host, and so a clock.
 *
 *   pingpong  a round trip of 8 bytes, less one of 16, which the rule should not select
 *   overlap   an exchange, with NUMBER microseconds of computing before MPI_Waitall
 *   arrival   until the receiver has a message whose sender computes for NUMBER microseconds
 *   burst     until the receiver has the last of NUMBER small messages, sent with MPI_Send
 *   get       MPI_Get and MPI_Win_flush
 *   stream    a message of 1 MiB, when NUMBER of them are sent at a time and then acknowledged
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MAX_COUNT 100000
#define MAX_WINDOW 16
#define LARGE (1 << 20)
#define WORLD MPI_COMM_WORLD

static int rank, number;
static MPI_Win window;

/* MPI_Wtime() starts anew in each rank. */
static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void compute(void)
{
	const double end = now() + number / 1e6;

	while (now() < end)
		continue;
}

static void send_time(double time)
{
	MPI_Send(&time, 1, MPI_DOUBLE, !rank, 0, WORLD);
}

static double receive_time(void)
{
	double time;

	MPI_Recv(&time, 1, MPI_DOUBLE, !rank, 0, WORLD, MPI_STATUS_IGNORE);
	return time;
}

static double round_trip(int size)
{
	const double start = now();
	char bytes[16] = { 0 };

	if (!rank)
		MPI_Send(bytes, size, MPI_BYTE, 1, 0, WORLD);
	MPI_Recv(bytes, size, MPI_BYTE, !rank, 0, WORLD, MPI_STATUS_IGNORE);
	if (rank)
		MPI_Send(bytes, size, MPI_BYTE, 0, 0, WORLD);
	return now() - start;
}

/* Each scene returns its time on rank 0. This one's differ by more than a short latency between
 * runs. */
static double pingpong(void)
{
	const double unselected = round_trip(16);

	return round_trip(8) - unselected;
}

static double overlap(void)
{
	const double start = now();
	MPI_Request requests[2];
	MPI_Status statuses[2];
	double theirs;

	MPI_Irecv(&theirs, 1, MPI_DOUBLE, !rank, 0, WORLD, &requests[0]);
	MPI_Isend(&start, 1, MPI_DOUBLE, !rank, 0, WORLD, &requests[1]);
	compute();
	MPI_Waitall(2, requests, statuses);
	return now() - start;
}

static double arrival(void)
{
	MPI_Request request;
	double start;

	if (!rank) {
		send_time(0);
		start = receive_time();
		return now() - start;
	}
	receive_time();
	start = now();
	MPI_Isend(&start, 1, MPI_DOUBLE, 0, 0, WORLD, &request);
	compute();
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return 0;
}

static double burst(void)
{
	double start = 0;

	if (!rank) {
		send_time(0);
		for (int i = 0; i < number; i++)
			start = receive_time();
		return now() - start;
	}
	receive_time();
	start = now();
	for (int i = 0; i < number; i++)
		send_time(start);
	return 0;
}

static double get(void)
{
	const double start = now();
	double value = 0;

	if (rank)
		return 0;
	MPI_Get(&value, 1, MPI_DOUBLE, 1, 0, 1, MPI_DOUBLE, window);
	MPI_Win_flush(1, window);
	if (value != 1)
		MPI_Abort(WORLD, 1);
	return now() - start;
}

static double stream(void)
{
	static char buffers[MAX_WINDOW][LARGE];
	const double start = now();
	MPI_Request requests[MAX_WINDOW];

	for (int i = 0; i < number; i++) {
		if (rank)
			MPI_Irecv(buffers[i], LARGE, MPI_BYTE, 0, 1, WORLD, &requests[i]);
		else
			MPI_Isend(buffers[i], LARGE, MPI_BYTE, 1, 1, WORLD, &requests[i]);
	}
	for (int i = 0; i < number; i++)
		MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
	if (rank)
		send_time(0);
	else
		receive_time();
	return (now() - start) / number;
}

static int compare_times(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static void measure(double (*scene)(void), int count)
{
	static double times[MAX_COUNT];
	static double exposed;

	if (scene == get) {
		exposed = rank;
		MPI_Win_create(&exposed, sizeof(exposed), 1, MPI_INFO_NULL, WORLD, &window);
		MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
	}
	MPI_Barrier(WORLD);
	scene();
	for (int i = 0; i < count; i++)
		times[i] = scene();
	MPI_Barrier(WORLD);
	if (scene == get) {
		MPI_Win_unlock_all(window);
		MPI_Win_free(&window);
	}
	qsort(times, count, sizeof(*times), compare_times);
	if (!rank)
		printf("%.9f\n", times[count / 2]);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		double (*run)(void);
	} scenes[] = {
		{ "pingpong", pingpong }, { "overlap", overlap }, { "arrival", arrival },
		{ "burst", burst },	  { "get", get },	  { "stream", stream },
	};
	const int count = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
	double (*scene)(void) = NULL;

	number = argc > 3 ? (int)strtol(argv[3], NULL, 10) : 1;
	for (size_t i = 0; argc > 2 && i < sizeof(scenes) / sizeof(*scenes); i++)
		if (!strcmp(argv[1], scenes[i].name))
			scene = scenes[i].run;
	if (!scene || count < 1 || count > MAX_COUNT || (scene == stream && number > MAX_WINDOW))
		return 2;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(WORLD, &rank);
	measure(scene, count);
	return MPI_Finalize();
}
