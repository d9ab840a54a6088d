/*
 * Rank 0 sends twice. It crashes if the first send fails, or with the argument "exit" or
 * "abort" ends with status 3. It does not notice if the second fails.
 */
#include <mpi.h>
#include <signal.h>
#include <string.h>

#define SIZE 1000
#define GIVING_UP 3

static int give_up(const char *how)
{
	return strcmp(how, "abort") ? GIVING_UP : MPI_Abort(MPI_COMM_WORLD, GIVING_UP);
}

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
			return argc > 1 ? give_up(argv[1]) : raise(SIGSEGV);
	}
	MPI_Finalize();
	return 0;
}
