/* The report as text. The warnings come last, where a terminal leaves them in view. */
#include <stdlib.h>

#include "output/text/page.h"

bool report_text(FILE *stream, const struct job *job, const struct report_options *options)
{
	struct page page = { .stream = stream, .job = job, .options = *options };

	print_overview(&page);
	print_pending(&page, PENDING_AT_TOP);
	print_calls(&page);
	print_latencies(&page);
	print_pending(&page, PENDING_BELOW);
	print_processes(&page);
	print_peers(&page);
	print_rules(&page);
	print_objects(&page);
	print_warnings(&page);
	return !page.out_of_memory;
}

char *report_text_string(const struct job *job, const struct report_options *options)
{
	char *report = NULL;
	size_t length = 0;
	FILE *stream = open_memstream(&report, &length);
	bool complete;

	if (!stream)
		return NULL;
	/* A memory stream that cannot grow does not set its error flag, so try one more byte. */
	complete = report_text(stream, job, options) && fputc('\0', stream) != EOF;
	if (fclose(stream) == 0 && complete)
		return report;
	free(report);
	return NULL;
}
