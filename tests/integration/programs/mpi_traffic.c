/*
 * Rank F sends (F * ranks + T) % 5 messages of 1,000 bytes to each other rank T. With "stuck",
 * rank 1 then waits for 777 bytes with tag 42, which rank 0 sends with tag 43, and the rest wait in
 * a barrier. With "probe", rank 1 probes for tag 42, which nobody sends. With "get", rank 0 reads
 * from a window of rank 1, which sleeps.
 */
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#define SIZE 1000
#define STUCK_SIZE 777
#define STUCK_TAG 42

static char buffer[SIZE];

static void transfer(int rank, int from, int to, int size, int sent_tag, int awaited_tag)
{
	if (rank == from)
		MPI_Send(buffer, size, MPI_BYTE, to, sent_tag, MPI_COMM_WORLD);
	else if (rank == to)
		MPI_Recv(buffer, size, MPI_BYTE, from, awaited_tag, MPI_COMM_WORLD,
			 MPI_STATUS_IGNORE);
}

static void get_from_sleeper(int rank)
{
	static char exposed[SIZE];
	MPI_Win window;

	MPI_Win_create(exposed, SIZE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
	MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0) {
		MPI_Get(buffer, STUCK_SIZE, MPI_BYTE, 1, 0, STUCK_SIZE, MPI_BYTE, window);
		MPI_Win_flush_all(window);
	}
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	int rank, ranks;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);
	for (int from = 0; from < ranks; from++)
		for (int to = 0; to < ranks; to++)
			for (int i = 0; from != to && i < (from * ranks + to) % 5; i++)
				transfer(rank, from, to, SIZE, 0, 0);
	if (argc > 1 && strcmp(argv[1], "stuck") == 0)
		transfer(rank, 0, 1, STUCK_SIZE, STUCK_TAG + 1, STUCK_TAG);
	if (argc > 1 && strcmp(argv[1], "probe") == 0 && rank == 1)
		MPI_Probe(0, STUCK_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (argc > 1 && strcmp(argv[1], "get") == 0)
		get_from_sleeper(rank);
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
