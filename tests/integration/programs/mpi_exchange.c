/* Rank 0 sends 50 messages of 1,000 bytes, rank 1 answers each with 3,000. Or "abort" at the end.
 */
#include <mpi.h>
#include <string.h>

#define ROUNDS 50
#define ABORT_STATUS 9

int main(int argc, char **argv)
{
	static const int sizes[2] = { 1000, 3000 };
	static char buffer[3000];
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 2 * ROUNDS; i++) {
		const int sender = i % 2;

		if (rank == sender)
			MPI_Send(buffer, sizes[sender], MPI_BYTE, 1 - sender, 0, MPI_COMM_WORLD);
		else
			MPI_Recv(buffer, sizes[sender], MPI_BYTE, sender, 0, MPI_COMM_WORLD,
				 MPI_STATUS_IGNORE);
	}
	/* Past the barrier every send has returned, so the counts are settled. */
	MPI_Barrier(MPI_COMM_WORLD);
	if (rank == 0 && argc > 1 && strcmp(argv[1], "abort") == 0)
		MPI_Abort(MPI_COMM_WORLD, ABORT_STATUS);
	MPI_Barrier(MPI_COMM_WORLD);
	MPI_Finalize();
	return 0;
}
