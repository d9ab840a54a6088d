#include "cli/mpi_job.h"

#include <fcntl.h>
#include <stdlib.h>

#include "cli/executable.h"
#include "results/reader/read.h"
#include "rules/match.h"

static bool mentions_mpi(const char *bytes, size_t length)
{
	static const char *const marks[] = { "mpirun", "mpiexec", "libmpi", "mpi4py" };

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (memmem(bytes, length, marks[i], strlen(marks[i])))
			return true;
	return false;
}

/* A script names its launcher, and a program its libraries, near the start. */
static bool file_mentions_mpi(const char *path)
{
	static char start[256 * 1024];
	const char *cause;
	struct stat file;
	FILE *stream = open_regular(AT_FDCWD, path, true, &file, &cause);
	size_t length;

	if (!stream)
		return false;
	length = fread(start, 1, sizeof(start), stream);
	fclose(stream);
	return mentions_mpi(start, length);
}

static bool is_watched(const char *word, const struct config *config)
{
	const char *slash = strrchr(word, '/');
	const struct identity identity = { slash ? slash + 1 : word, "", "", 0 };

	for (size_t i = 0; i < config->rule_count; i++) {
		const struct rule *rule = &config->rules[i];

		if (!rule_has_need(rule, NEED_HIDING) && !rule_rejects_process(rule, &identity) &&
		    !rule_rejects_provider(rule, ""))
			return true;
	}
	return false;
}

bool is_watched_mpi_job(char *const *command, const struct config *config)
{
	char path[PATH_MAX];
	bool is_mpi = executable_find_in(getenv("PATH") ?: "", command[0], path) &&
		      file_mentions_mpi(path);
	bool is_seen = false;

	for (char *const *word = command; *word; word++) {
		is_mpi = is_mpi || mentions_mpi(*word, strlen(*word)) || file_mentions_mpi(*word);
		is_seen = is_seen || is_watched(*word, config);
	}
	return is_mpi && is_seen;
}
