/* Writes the report of a job. Each format is a file or a folder of its own. */
#ifndef LFI_OUTPUT_REPORT_H
#define LFI_OUTPUT_REPORT_H

#include <stdio.h>

#include "output/warnings.h"

struct report_options {
	enum report_scope scope;
	bool all;	    /* fold nothing away */
	bool utf8;	    /* the terminal shows more than ASCII */
	const char *source; /* where the files were looked for; may be NULL */
};

/* Writes a finished job. False if memory ran out; the caller checks @stream for errors. */
typedef bool report_fn(FILE *stream, const struct job *job, const struct report_options *options);

report_fn report_csv;
report_fn report_html;
report_fn report_json;
report_fn report_prometheus;
report_fn report_text;
report_fn report_yaml;

/* The text report, for heap_free(); NULL if memory ran out. */
char *report_text_string(const struct job *job, const struct report_options *options);

#endif
