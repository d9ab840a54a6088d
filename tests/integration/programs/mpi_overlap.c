/* The first rank computes for 10 us between its calls of MPI_Test, until the second one sends. */
#include <mpi.h>
#include <poll.h>

int main(int argc, char **argv)
{
	MPI_Request request;
	int rank, is_done = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	if (rank) {
		poll(NULL, 0, 1000);
		MPI_Send(NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
		return MPI_Finalize();
	}
	MPI_Irecv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
	while (!is_done) {
		const double end = MPI_Wtime() + 10e-6;

		while (MPI_Wtime() < end)
			continue;
		MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
	}
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
