/* Spawns one copy of itself, which is rank 0 of a job of its own, and meets it in a barrier. */
#include <mpi.h>

int main(int argc, char **argv)
{
	MPI_Comm other;

	MPI_Init(&argc, &argv);
	MPI_Comm_get_parent(&other);
	if (other == MPI_COMM_NULL)
		MPI_Comm_spawn(argv[0], MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
			       MPI_ERRCODES_IGNORE);
	MPI_Barrier(other);
	MPI_Finalize();
	return 0;
}
