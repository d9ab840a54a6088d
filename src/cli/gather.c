#include "cli/gather.h"

#include "cli/callers.h"
#include "cli/message.h"
#include "cli/symbols/symbols.h"
#include "results/reader/finish.h"
#include "results/reader/read.h"

void gather_results(struct job *job, const char *const *paths, size_t count)
{
	for (size_t i = 0; i < count; i++)
		job_read_path(job, paths[i]);
	job->locate = symbols_locate;
	job_finish(job);
	name_callers(job);
	tell_skipped(job);
}

void tell_skipped(const struct job *job)
{
	for (size_t i = 0; i < job->skipped_count; i++)
		tell("skipped %s: %s", job->skipped[i].path, job->skipped[i].cause);
}
