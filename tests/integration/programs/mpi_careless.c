/*
 * Rank 0 sends twice. It crashes if the first send fails, or with any argument exits with 3. It
 * does not notice if the second fails.
 */
#include <mpi.h>
#include <signal.h>

#define SIZE 1000
#define GIVING_UP 3

int main(int argc, char **argv)
{
	static char buffer[SIZE];
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int i = 0; i < 2; i++) {
		if (rank)
			MPI_Recv(buffer, SIZE, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
		else if (MPI_Send(buffer, SIZE, MPI_BYTE, 1, 0, MPI_COMM_WORLD) && i == 0)
			return argc > 1 ? GIVING_UP : raise(SIGSEGV);
	}
	MPI_Finalize();
	return 0;
}
