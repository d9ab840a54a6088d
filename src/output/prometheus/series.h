/* The syntax of Prometheus's text format. */
#ifndef LFI_OUTPUT_PROMETHEUS_SERIES_H
#define LFI_OUTPUT_PROMETHEUS_SERIES_H

#include <stdio.h>

#include "results/reader/job.h"

struct exposition {
	FILE *stream;
	const char *family;
	const char *labels; /* of the series being written */
	void *seen;	    /* label sets */
	bool out_of_memory;
};

void family_start(struct exposition *out, const char *name, const char *type, const char *help);
/* Frees the labels seen so far, once no series to come can repeat them. */
void series_forget(struct exposition *out);

/*
 * Starts a series with the labels of @process and then @pairs of name and value, up to a NULL name.
 * A label whose value is empty is left out. Labels that the family has had before get `repeat`.
 */
#define SERIES(out, process, ...) series_start(out, process, (const char *[]){ __VA_ARGS__, NULL })
void series_start(struct exposition *out, const struct process *process, const char *const *pairs);

/* A line of the present series. @bound is a bucket's `le`, or NULL. */
void series_sample(struct exposition *out, const char *suffix, const char *bound,
		   const char *value);

#endif
