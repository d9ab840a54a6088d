#include "output/summary.h"

#include "output/report.h"
#include "output/unicode.h"
#include "results/reader/finish.h"
#include "results/reader/parse.h"

char *summary_of(read_fn *read, void *from)
{
	const struct report_options options = { .scope = SCOPE_PROCESS,
						.utf8 = environment_is_utf8() };
	struct job job = { 0 };
	char *summary = NULL;

	if (!parse_source(&job, read, from)) {
		job_finish(&job);
		summary = report_text_string(&job, &options);
	}
	job_free(&job);
	return summary;
}
