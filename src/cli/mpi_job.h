/* A process that never calls libfabric leaves no file, so only its command says that it is MPI. */
#ifndef LFI_CLI_MPI_JOB_H
#define LFI_CLI_MPI_JOB_H

#include "rules/config.h"

/* Whether @command runs an MPI job in which, under @config, a call of libfabric makes a file. */
bool is_watched_mpi_job(char *const *command, const struct config *config);

#endif
