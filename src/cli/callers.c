#include "cli/callers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "cli/symbols/symbols.h"

#define FROM " from "

/* A file that was rebuilt since would give a wrong name. */
static bool is_what_ran(const struct process *process, const char *path)
{
	struct stat file;

	return !process->elsewhere && !stat(path, &file) && S_ISREG(file.st_mode) &&
	       (uint64_t)file.st_ctim.tv_sec * NS_PER_S + (uint64_t)file.st_ctim.tv_nsec <=
		       process->opened_ns;
}

static void name_caller(struct job *job, struct process *process, size_t index)
{
	const char *warning = process->warnings[index];
	const char *place = strstr(warning, FROM "/"), *plus = strrchr(warning, '+');
	char path[PATH_MAX], name[256], *named;

	if (!place || !plus || plus < place)
		return;
	place += strlen(FROM);
	snprintf(path, sizeof(path), "%.*s", (int)(plus - place), place);
	if (!is_what_ran(process, path))
		return;
	symbol_at(path, strtoull(plus, NULL, 16), name, sizeof(name));
	if (!*name ||
	    asprintf(&named, "%.*s%s() at %s", (int)(place - warning), warning, name, place) < 0)
		return;
	if (process_warn(job, process, named))
		process->warnings[index] = process->warnings[--process->warning_count];
	free(named);
}

void name_callers(struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++) {
		for (size_t j = 0; j < job->processes[i].warning_count; j++)
			name_caller(job, &job->processes[i], j);
	}
}
