/* The formats of `lfi report`: each is one file, and one row in format.c. */
#ifndef LFI_OUTPUT_FORMAT_H
#define LFI_OUTPUT_FORMAT_H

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

struct report_format {
	const char *name;
	report_fn *write;
};

extern const struct report_format report_formats[];
extern const size_t report_format_count;

report_fn report_csv;
report_fn report_json;
report_fn report_prometheus;
report_fn report_text;
report_fn report_yaml;

/* The text report, for heap_free(); NULL if memory ran out. */
char *report_text_string(const struct job *job, const struct report_options *options);

#endif
