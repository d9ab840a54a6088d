/*
 * The first call of rank 1 is a receive from any source. Then the two ranks take turns to send
 * 1,000 bytes, ten times each, and every other message is probed for first. Each checks what it
 * gets.
 */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define MESSAGES 20
#define SIZE 1000

static int is_message(const MPI_Status *status, int number)
{
	int size;

	MPI_Get_count(status, MPI_BYTE, &size);
	return size == SIZE && status->MPI_SOURCE == number % 2 && status->MPI_TAG == number;
}

static int receive(int number, const char *expected)
{
	char buffer[SIZE] = { 0 };
	MPI_Status status;

	if (number % 4 >= 2) {
		MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
		if (!is_message(&status, number))
			return 0;
	}
	MPI_Recv(buffer, SIZE, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
	return is_message(&status, number) && memcmp(buffer, expected, SIZE) == 0;
}

int main(int argc, char **argv)
{
	char message[SIZE];
	int rank, intact = 0;

	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	for (int number = 0; number < MESSAGES; number++) {
		memset(message, 'a' + number, SIZE);
		if (rank == number % 2)
			MPI_Send(message, SIZE, MPI_BYTE, 1 - rank, number, MPI_COMM_WORLD);
		else
			intact += receive(number, message);
	}
	printf("rank %d: %d intact\n", rank, intact);
	MPI_Finalize();
	return 0;
}
