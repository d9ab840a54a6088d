#include "output/summary.h"

#include <fcntl.h>

#include "output/format.h"
#include "output/unicode.h"
#include "results/reader/read.h"

char *summary_of_file(const char *path)
{
	const struct report_options options = { .scope = SCOPE_PROCESS,
						.utf8 = environment_is_utf8() };
	struct job job = { 0 };
	char *summary = NULL;

	if (!job_read_file(&job, AT_FDCWD, path, true)) {
		job_finish(&job);
		summary = report_text_string(&job, &options);
	}
	job_free(&job);
	return summary;
}
