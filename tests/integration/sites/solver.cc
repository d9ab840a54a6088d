// Rank 0 waits for rank 1, in a member function that is inlined.
#include <mpi.h>
#include <unistd.h>

namespace physics {
struct Solver {
	__attribute__((always_inline)) int converge(int own)
	{
		int sum;

		MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
		return sum;
	}
};
}

int main(int argc, char **argv)
{
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	usleep(rank * 200000);
	physics::Solver().converge(rank);
	return MPI_Finalize();
}
