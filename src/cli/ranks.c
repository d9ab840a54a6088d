#include "cli/ranks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/launchers.h"
#include "base/value.h"
#include "runtime/proc.h"

#define FNV_BASIS UINT64_C(0xcbf29ce484222325)
#define FNV_PRIME UINT64_C(0x100000001b3)

static uint64_t mix(uint64_t hash, const void *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = (hash ^ ((const unsigned char *)bytes)[i]) * FNV_PRIME;
	return hash;
}

/* The launcher's process on this host. Its socket finds it even from inside a wrapper script. */
static pid_t find_proxy(void)
{
	const char *given = getenv("PMI_FD");
	struct ucred peer;
	socklen_t size = sizeof(peer);
	uint64_t fd;

	if (given && !parse_number(span_of(given), &fd) &&
	    !getsockopt((int)fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.pid)
		return peer.pid;
	return getppid();
}

static uint64_t hash_job(const struct job_place *place)
{
	uint64_t hash = FNV_BASIS;
	struct proc_stat stat;
	pid_t proxy;

	for (size_t i = 0; i < JOB_VARIABLES; i++) {
		const char *value = place->job_names[i];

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
	const struct job_place place = job_place_from_environment();
	const char *outer = getenv("LFI_RUN");

	if (!place.is_one_of_several)
		return ROLE_ALONE;
	/* An `lfi run` around the launcher reports only the files that bear its id. */
	if (outer && *outer && !strchr(outer, '/'))
		snprintf(id, RUN_ID_SIZE, "%s", outer);
	else
		snprintf(id, RUN_ID_SIZE, "%016" PRIx64, hash_job(&place));
	return place.rank ? ROLE_OTHER_RANK : ROLE_FIRST_RANK;
}
