/* Each rank prints its number, and sends that many messages and one more to the next rank. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define SIZE 1000

int main(int argc, char **argv)
{
	static char buffer[SIZE], library[MPI_MAX_LIBRARY_VERSION_STRING];
	int rank, size, previous, length;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &size);
	previous = (rank + size - 1) % size;
	/* Rank 0 receives last, and every other rank first, so that no send has to be buffered. */
	for (int turn = 0; turn < 2; turn++) {
		const int sends = turn == (rank != 0);

		for (int i = 0; i <= (sends ? rank : previous); i++) {
			if (sends)
				MPI_Send(buffer, SIZE, MPI_BYTE, (rank + 1) % size, 0,
					 MPI_COMM_WORLD);
			else
				MPI_Recv(buffer, SIZE, MPI_BYTE, previous, 0, MPI_COMM_WORLD,
					 MPI_STATUS_IGNORE);
		}
	}
	MPI_Get_library_version(library, &length);
	printf("{\"rank\": %d, \"pid\": %d, \"mpi\": \"%.5s\"}\n", rank, getpid(), library);
	MPI_Finalize();
	return 0;
}
