/* The job that a test builds, and its latest report. */
#ifndef LFI_TESTS_REPORTING_H
#define LFI_TESTS_REPORTING_H

#include <stdio.h>
#include <stdlib.h>

#include "output/report.h"
#include "results/reader/finish.h"
#include "sample.h"

static struct job job;
static char *report;

static inline int forget_report(void **state)
{
	(void)state;
	job_free(&job);
	free(report);
	report = NULL;
	return 0;
}

static inline void write_as(report_fn *write, struct report_options options)
{
	size_t length;
	FILE *stream;

	if (!report)
		job_finish(&job);
	free(report);
	stream = open_memstream(&report, &length);
	assert_true(write(stream, &job, &options));
	fclose(stream);
}

#endif
