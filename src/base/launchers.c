#include "base/launchers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/value.h"

enum kind {
	LAUNCHER,
	/* A script or a single task may have these variables too, so they do not prove a job. */
	RANK_ONLY,
	/* Many launchers set these variables. If srun set them, its own are more exact. */
	PROTOCOL,
	SRUN,
};

/*
 * A process inherits the variables of every launcher around it, so the inner ones come first:
 * torchrun runs inside any other, and MPI launchers start their daemons through the batch system.
 * The names are arrays because pointers would need relocating at the start of every process.
 */
static const struct launcher {
	char rank[24];
	char size[24];
	char needs[16]; /* tells it from others that set the same rank variable */
	char job[JOB_VARIABLES][40];
	enum kind kind;
	int32_t first_rank;
} launchers[] = {
	/* torchrun */
	{ .rank = "RANK", .size = "WORLD_SIZE", .needs = "LOCAL_RANK", .kind = RANK_ONLY },
	/* Open MPI 4 has only 16 bits in its namespace, but a random key beside it. */
	{ .rank = "OMPI_COMM_WORLD_RANK",
	  .size = "OMPI_COMM_WORLD_SIZE",
	  .job = { "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports" } },
	/* Hydra */
	{ .rank = "PMI_RANK",
	  .size = "PMI_SIZE",
	  .needs = "MPI_LOCALRANKID",
	  .job = { "PMI_JOBID" } },
	{ .rank = "FLUX_TASK_RANK", .size = "FLUX_JOB_SIZE", .job = { "FLUX_JOB_ID" } },
	{ .rank = "PMI_RANK", .size = "PMI_SIZE", .job = { "PMI_JOBID" }, .kind = PROTOCOL },
	{ .rank = "PALS_RANKID", .job = { "PALS_APID" } },
	/* LSF's jsrun */
	{ .rank = "JSM_NAMESPACE_RANK", .size = "JSM_NAMESPACE_SIZE", .job = { "PMIX_NAMESPACE" } },
	{ .rank = "PMIX_RANK", .job = { "PMIX_NAMESPACE" }, .kind = PROTOCOL },
	/* Not SLURM_NTASKS: a batch script has that too, and is the only task that runs it. */
	{ .rank = "SLURM_PROCID",
	  .size = "SLURM_STEP_NUM_TASKS",
	  .job = { "SLURM_JOB_ID", "SLURM_STEP_ID" },
	  .kind = SRUN },
	/* A name this plain may mean something else. */
	{ .rank = "RANK", .size = "WORLD_SIZE", .kind = RANK_ONLY },
	/* LSF's blaunch. A script that it starts may number the ranks itself, in RANK. */
	{ .rank = "LSF_PM_TASKID", .kind = RANK_ONLY, .first_rank = 1 },
};

static const char *value_of(const char *variable)
{
	return *variable ? secure_getenv(variable) : NULL;
}

/* -1 if it holds none. */
static int32_t number_in(const char *variable)
{
	const char *value = value_of(variable);
	uint64_t number;

	return value && !parse_number(span_of(value), &number) && number <= INT32_MAX
		       ? (int32_t)number
		       : -1;
}

/* srun calls a job JOB.STEP in PMI, and slurm.pmix.JOB.STEP in PMIx. */
static bool was_named_by_srun(const char *job)
{
	struct span name;

	if (!job || !value_of("SLURM_PROCID"))
		return false;
	name = span_of(job);
	span_skip(&name, "slurm.pmix.");
	return strspn(name.start, "0123456789.") == name.length && span_has_any(name, ".");
}

/* The steps that are started from that shell inherit its variable, but have no terminal. */
static bool is_in_srun_shell(void)
{
	const int saved_errno = errno;
	const int terminal = value_of("SLURM_PTY_PORT")
				     ? open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC)
				     : -1;

	if (terminal >= 0)
		close(terminal);
	errno = saved_errno;
	return terminal >= 0;
}

/* Negative if @launcher did not start this process. */
static int32_t rank_from(const struct launcher *launcher)
{
	const int32_t rank = number_in(launcher->rank) - launcher->first_rank;

	if (rank < 0 || (*launcher->needs && !value_of(launcher->needs)) ||
	    (launcher->kind == PROTOCOL && was_named_by_srun(value_of(launcher->job[0]))))
		return -1;
	return rank;
}

static uint32_t size_from(const struct launcher *launcher, int32_t rank)
{
	const int32_t size = number_in(launcher->size);

	/* No other task runs what is typed into the shell of `srun --pty`. */
	return size <= rank || (launcher->kind == SRUN && is_in_srun_shell()) ? 0 : (uint32_t)size;
}

/*
 * A script may have set the rank and size in @stray. So another launcher's numbers win if its job
 * is larger, or if it is as large and torchrun did not set those in @stray.
 */
static bool is_overruled(const struct job_place *stray, int32_t rank, uint32_t size)
{
	const uint32_t own = MAX(stray->size, (uint32_t)stray->rank + 1);
	const uint32_t other = MAX(size, (uint32_t)rank + 1);

	return other > own || (other == own && !value_of("TORCHELASTIC_RUN_ID"));
}

struct job_place job_place_from_environment(void)
{
	struct job_place place = { .rank = -1 };
	bool may_be_stray = false;

	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		const struct launcher *launcher = &launchers[i];
		const int32_t rank = rank_from(launcher);
		uint32_t size;

		if (rank < 0)
			continue;
		size = size_from(launcher, rank);
		if (place.rank < 0 || (may_be_stray && launcher->kind != RANK_ONLY &&
				       is_overruled(&place, rank, size))) {
			place.rank = rank;
			place.size = size;
			may_be_stray = launcher->kind == RANK_ONLY;
		}
		if (launcher->kind == RANK_ONLY || (*launcher->size && !size))
			continue;
		place.is_one_of_several = size != 1;
		for (size_t j = 0; j < JOB_VARIABLES; j++)
			place.job_names[j] = value_of(launcher->job[j]);
		break;
	}
	return place;
}
