/* What `lfi vary` was asked to run, and what it measured. The reports need nothing else. */
#ifndef LFI_CLI_VARY_STUDY_H
#define LFI_CLI_VARY_STUDY_H

#include "cli/sweep/trial.h"
#include "output/warning_list.h"

/* One value of the option. The counts are sums over the runs that passed. */
struct point {
	const char *value;
	char *rules;	    /* every -e, with this value in the last rule */
	uint64_t *times_ns; /* in the order of the runs */
	size_t run_count;
	uint64_t fired;
	uint64_t transfers; /* transmits through libfabric, of the whole job */
	bool has_failed;    /* in its last run */
	struct trial last;  /* only its ending, and a sanitizer's report */
};

struct study {
	char **command;
	const char *config; /* absolute, or NULL */
	char *rule;	    /* the last, without the option */
	size_t rule_index;
	const char *key;
	uint64_t repeat;
	bool only_transmits; /* the rule selects nothing else, so it has a share of the transfers */
	bool is_mpi;	     /* see is_watched_mpi_job() */
	struct point *points;
	size_t point_count;

	int interruption; /* the signal that cut it short, or 0 */
	struct warnings warnings;
};

struct run_times {
	uint64_t median_ns;
	uint64_t min_ns;
	uint64_t max_ns;
};

/* Zeroes without a run. */
struct run_times point_times(const struct point *point);
/* "status 3" or "SIGSEGV" */
struct ending_label {
	char text[64];
};
struct ending_label point_failure(const struct point *point);

/* What the slowdowns are relative to: the first value with a run that passed. NULL for none. */
const struct point *study_baseline(const struct study *study);
bool study_has_failure(const struct study *study);
void study_free(struct study *study);

#endif
