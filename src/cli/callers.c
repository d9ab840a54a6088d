#include "cli/callers.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/symbols/symbols.h"

#define FROM " from "

static void name_caller(struct job *job, struct process *process, size_t index)
{
	const char *warning = process->warnings[index];
	const char *place = strstr(warning, FROM "/"), *plus = strrchr(warning, '+');
	char path[PATH_MAX], *named;
	const struct location *location;
	const char *name;

	if (process->elsewhere || !place || !plus || plus < place)
		return;
	place += strlen(FROM);
	snprintf(path, sizeof(path), "%.*s", (int)(plus - place), place);
	/* The warning has the address of the call, which is just before the return address. */
	location = symbols_locate(&(struct code_address){ .object = path,
							  .address = strtoull(plus, NULL, 16) + 1,
							  .ran_ns = process->opened_ns });
	name = location->frame_count ? location->frames[0].function : NULL;
	if (!name || asprintf(&named, "%.*s%s%s at %s", (int)(place - warning), warning, name,
			      strchr(name, '(') ? "" : "()", place) < 0)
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
