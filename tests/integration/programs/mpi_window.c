/* Each of two ranks puts to, gets from and adds to the other's window, and checks the results. */
#include <mpi.h>

#define ROUNDS 20
#define WORDS 1024

static void require(int condition)
{
	if (!condition)
		MPI_Abort(MPI_COMM_WORLD, 1);
}

static void use_window(MPI_Win window, int other, int round)
{
	static int sent[WORDS], fetched[WORDS];
	const int one = 1, next = round + 1;
	int old;

	sent[WORDS - 1] = next;
	MPI_Put(sent, WORDS, MPI_INT, other, 0, WORDS, MPI_INT, window);
	MPI_Win_flush(other, window);
	MPI_Get(fetched, WORDS, MPI_INT, other, 0, WORDS, MPI_INT, window);
	MPI_Win_flush(other, window);
	require(fetched[WORDS - 1] == next);

	MPI_Accumulate(&one, 1, MPI_INT, other, WORDS, 1, MPI_INT, MPI_SUM, window);
	MPI_Win_flush(other, window);
	MPI_Fetch_and_op(&one, &old, MPI_INT, other, WORDS, MPI_SUM, window);
	MPI_Win_flush(other, window);
	require(old == 2 * round + 1);
	MPI_Compare_and_swap(&next, &round, &old, MPI_INT, other, WORDS + 1, window);
	MPI_Win_flush(other, window);
	require(old == round);
}

int main(int argc, char **argv)
{
	static int memory[WORDS + 2];
	MPI_Win window;
	MPI_Info hints;
	int rank;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	/* MPICH leaves atomics to the provider only under these hints; naming "cswap" turns that
	 * off. */
	MPI_Info_create(&hints);
	MPI_Info_set(hints, "disable_shm_accumulate", "true");
	MPI_Info_set(hints, "accumulate_ordering", "none");
	MPI_Info_set(hints, "which_accumulate_ops", "sum");
	MPI_Win_create(memory, sizeof(memory), sizeof(memory[0]), hints, MPI_COMM_WORLD, &window);
	MPI_Info_free(&hints);
	MPI_Win_lock_all(0, window);
	for (int round = 0; round < ROUNDS; round++)
		use_window(window, 1 - rank, round);
	MPI_Win_unlock_all(window);
	MPI_Win_free(&window);
	MPI_Finalize();
	return 0;
}
