#include "base/launchers.h"

#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/value.h"

/* -1 if it holds none. */
static int32_t number_in(const char *variable)
{
	const char *value = secure_getenv(variable);
	uint64_t number;

	return value && !parse_number(span_of(value), &number) && number <= INT32_MAX
		       ? (int32_t)number
		       : -1;
}

int32_t rank_from_environment(void)
{
	/* An MPI launcher's come first: it inherits those of the batch job that it runs in. */
	static const char variables[][24] = {
		"PMIX_RANK",	"PMI_RANK",    "OMPI_COMM_WORLD_RANK",
		"SLURM_PROCID", "PALS_RANKID", "RANK",
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const int32_t rank = number_in(variables[i]);

		if (rank >= 0)
			return rank;
	}
	return -1;
}

uint32_t job_size_from_environment(void)
{
	/* Not SLURM_NTASKS: a batch script has that too, and is the only task that runs it. */
	static const struct {
		char rank[24];
		char size[24];
	} launchers[] = {
		{ "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE" },
		{ "PMI_RANK", "PMI_SIZE" },
		{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS" },
		{ "RANK", "WORLD_SIZE" },
	};
	const int32_t rank = rank_from_environment();

	for (size_t i = 0; rank >= 0 && i < ARRAY_SIZE(launchers); i++) {
		const int32_t size = number_in(launchers[i].size);

		if (number_in(launchers[i].rank) != rank || size <= rank)
			continue;
		/* No other task runs what is typed into the shell of `srun --pty`. */
		if (strcmp(launchers[i].rank, "SLURM_PROCID") != 0 ||
		    !secure_getenv("SLURM_PTY_PORT"))
			return (uint32_t)size;
	}
	return 0;
}
