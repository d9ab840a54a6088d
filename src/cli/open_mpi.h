/*
 * Takes lfi to the ranks that Open MPI starts on other hosts, where only OMPI_* variables arrive.
 *
 * mpirun refuses -x beside mca_base_env_list, and a script may hide either, so lfi can use neither.
 * It copies each LFI_X to OMPI_LFI_X, and has Open MPI start every rank through `lfi run
 * --open-mpi-rank`, which copies them back.
 */
#ifndef LFI_CLI_OPEN_MPI_H
#define LFI_CLI_OPEN_MPI_H

#include <stdbool.h>

#define OPEN_MPI_RANK_OPTION "--open-mpi-rank"

/* Changes this process's environment, for an mpirun below it. False, with errno, on failure. */
bool open_mpi_forward(void);

/* Returns only on failure, with an exit status, after saying why. */
int open_mpi_become_rank(char **command);

#endif
