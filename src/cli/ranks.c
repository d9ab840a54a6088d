#include "cli/ranks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/value.h"
#include "results/proc.h"

#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

/* MPI launchers come first: their ranks inherit the variables of the Slurm step around them. */
static const struct launcher {
	const char *rank;
	const char *size; /* NULL if it gives none */
	const char *job[2];
} launchers[] = {
	/* Open MPI 4 has only 16 bits in its namespace, but a random key beside it. */
	{ "OMPI_COMM_WORLD_RANK",
	  "OMPI_COMM_WORLD_SIZE",
	  { "PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports" } },
	{ "PMI_RANK", "PMI_SIZE", { "PMI_JOBID" } },
	{ "PALS_RANKID", NULL, { "PALS_APID" } },
	/* A batch script has SLURM_PROCID too, but is no step. */
	{ "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", { "SLURM_JOB_ID", "SLURM_STEP_ID" } },
	{ "PMIX_RANK", NULL, { "PMIX_NAMESPACE" } },
};

static bool read_number(const char *variable, uint64_t *number)
{
	const char *value = getenv(variable);

	return value && !parse_number(span_of(value), number);
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * FNV_PRIME;
	return hash;
}

/* The launcher's process on this host. Its socket finds it even from inside a wrapper script. */
static pid_t find_proxy(void)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);
	uint64_t fd;

	if (read_number("PMI_FD", &fd) &&
	    !getsockopt((int)fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.pid)
		return peer.pid;
	return getppid();
}

static uint64_t hash_job(const struct launcher *launcher)
{
	uint64_t hash = FNV_BASIS;
	struct proc_stat stat;
	pid_t proxy;

	for (size_t i = 0; i < ARRAY_SIZE(launcher->job) && launcher->job[i]; i++) {
		const char *value = getenv(launcher->job[i]);

		if (value)
			hash = mix(hash, value, strlen(value) + 1);
	}
	if (hash != FNV_BASIS)
		return hash;
	/* Hydra does not name its jobs. */
	proxy = find_proxy();
	proc_read_stat(proxy, &stat);
	return mix(mix(hash, &proxy, sizeof(proxy)), &stat.start_ticks, sizeof(stat.start_ticks));
}

enum role find_role(char id[RUN_ID_SIZE])
{
	const char *outer = getenv("LFI_RUN");

	for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
		const struct launcher *launcher = &launchers[i];
		uint64_t rank, size = 0;

		if (!read_number(launcher->rank, &rank) ||
		    (launcher->size && !read_number(launcher->size, &size)))
			continue;
		/* The shell of `srun --pty` is task 0, but no other task runs what is typed there.
		 */
		if (size == 1 ||
		    (getenv("SLURM_PTY_PORT") && strcmp(launcher->rank, "SLURM_PROCID") == 0))
			return ROLE_ALONE;
		/* An `lfi run` around the launcher reports only the files that bear its id. */
		if (outer && *outer && !strchr(outer, '/'))
			snprintf(id, RUN_ID_SIZE, "%s", outer);
		else
			snprintf(id, RUN_ID_SIZE, "%016" PRIx64, hash_job(launcher));
		return rank ? ROLE_OTHER_RANK : ROLE_FIRST_RANK;
	}
	return ROLE_ALONE;
}
