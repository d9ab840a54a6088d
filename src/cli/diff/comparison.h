/* Two runs, what was matched between them, and what stands out. compare.h fills it in. */
#ifndef LFI_CLI_DIFF_COMPARISON_H
#define LFI_CLI_DIFF_COMPARISON_H

#include "base/clock.h"
#include "cli/diff/tally.h"
#include "output/failure_totals.h"
#include "output/finding_totals.h"
#include "output/process_totals.h"
#include "output/text/units.h"
#include "output/verdict/judgement.h"
#include "output/waiting_totals.h"
#include "output/warning_list.h"

/* The thresholds. docs/comparing.md lists them. */
#define TIME_SHARE 0.1 /* of the shorter run */
#define TIME_LEAST_NS (250 * NS_PER_MS)
/* A busy machine stretches start-up most, so that also says how much the rest may vary. */
#define START_UP_SHARE 0.5
#define START_UP_SHARE_MOST_NS NS_PER_S
#define START_UP_NS (5 * NS_PER_S) /* of a difference in start-up, this much is noise */
#define UNKNOWN_START_UP_NS NS_PER_S
#define TRAFFIC_SHARE 0.05
#define PROCESS_TRAFFIC_SHARE 0.25
#define PEER_SHARE 0.25	 /* of the messages go between other ranks */
#define MIX_SHARE 0.1	 /* of the messages have another size or op */
#define REPEAT_SHARE 1.0 /* for errors, faults and control calls that both runs have */
#define REPEAT_LEAST 10

/* Changes are ranked in this order: what went wrong, what may be a cause, and then effects. */
enum topic {
	TOPIC_VERDICT,
	TOPIC_STATE,
	TOPIC_ERROR,
	TOPIC_FINDING,
	TOPIC_PROCESSES,
	TOPIC_SLOW_RANK,
	TOPIC_FAULT,
	TOPIC_SETTING,
	TOPIC_TIME,
	TOPIC_TRAFFIC,
	TOPIC_SIZES,
	TOPIC_CALLS,
	TOPIC_WAITING,
	TOPIC_SITE,
	TOPIC_COUNT
};

struct change {
	enum topic topic;
	enum side side;				/* the run that has it, or more of it */
	uint64_t weight;			/* ranks it within its topic */
	const struct process *const *processes; /* of that run, in its order; copied */
	size_t process_count;
	char *sentence; /* it quotes bytes from the files */
};

struct diff_run {
	const char *path;
	const struct job *job;
	struct job_verdict verdict;
	struct waiting_totals waiting;
	struct process_totals processes;
	struct error_totals errors;
	struct finding_totals findings;
	uint64_t wall_ns;     /* 0 if it is not known */
	uint64_t work_ns;     /* the wall clock at its first message; 0 if it is not known */
	uint64_t start_up_ns; /* until then */
	uint64_t messages;
	uint64_t bytes;
};

struct process_pair {
	const struct process *processes[SIDE_COUNT]; /* one may be NULL */
	size_t ordinal; /* from 1, among those of its rank and program; 0 for the only one */
	bool is_slow[SIDE_COUNT];
};

struct site_pair {
	const struct call_site *sites[SIDE_COUNT]; /* the one that waits most; one may be NULL */
	size_t site_counts[SIDE_COUNT];
	uint64_t waiting_ns[SIDE_COUNT]; /* the mean of a process */
};

struct diff_setting {
	char *name;
	char *values[SIDE_COUNT]; /* NULL if it is not set */
};

enum traffic_match {
	TRAFFIC_UNKNOWN,
	TRAFFIC_SAME,
	TRAFFIC_SIMILAR,
	TRAFFIC_DIFFERENT,
};

struct comparison {
	struct diff_run runs[SIDE_COUNT];
	struct change *changes;
	size_t change_count;
	struct warnings notes; /* what could not be compared, and why */

	struct process_pair *pairs; /* by rank */
	size_t pair_count;
	struct site_pair *sites; /* largest difference first */
	size_t site_count;
	struct diff_setting *settings; /* those that differ */
	size_t setting_count;
	struct diff_tally ops, sizes, errors, findings, faults;
	enum traffic_match traffic;
	uint64_t noise_ns; /* a smaller difference of times says nothing */

	bool is_cut_short; /* a run has not come to its end, so its sums are of a part */
	bool is_excerpt;   /* rules or lost files explain why a process has no partner */
	bool out_of_memory;
};

void add_change(struct comparison *comparison, struct change change, const char *format, ...)
	PRINTF_LIKE(3, 4);
bool has_change(const struct comparison *comparison, enum topic topic);
/* heap_allocate() that notes failure. */
void *comparison_allocate(struct comparison *comparison, size_t count, size_t size);
void comparison_free(struct comparison *comparison);

/* Returned by value, so that `.text` can be an argument. */
struct phrase {
	char text[256];
};

/* "ranks 0..3", for processes in their job's order. */
struct phrase name_processes(const struct process *const *processes, size_t count);
/* "rank 3", "server" or "client #2" */
struct phrase name_pair(const struct process_pair *pair);
/* "solve (a.c:9)", with A's source if that was another. */
struct phrase name_place(const struct site_pair *pair);
/* "+12%", "-50%", "x3.5"; empty if A's is 0 or the same. */
struct label as_change(const uint64_t values[SIDE_COUNT]);

/* Whether a rule with @action applies to the process, or to any of the job. */
/*
 * Whether a call of @op, had there been one, would have been counted. NULL is any op. Files keep no
 * selectors, so this is inferred.
 */
bool job_would_count(const struct job *job, const struct op_info *op);
/* Whether the files are of a version that kept neither errors nor what was chosen. */
bool job_is_old(const struct job *job);

static inline bool pair_is_whole(const struct process_pair *pair)
{
	return pair->processes[SIDE_A] && pair->processes[SIDE_B];
}

static inline const struct process *either_process(const struct process_pair *pair)
{
	return pair->processes[SIDE_B] ?: pair->processes[SIDE_A];
}

static inline const char *site_api(const struct site_pair *pair)
{
	return (pair->sites[SIDE_A] ?: pair->sites[SIDE_B])->api;
}

static inline uint64_t bytes_sent(const struct diff_run *run, const struct process *process)
{
	return run->processes.items[process - run->job->processes].measures[MEASURE_BYTES];
}

/* Whether the runs' messages and bytes are known. */
static inline bool has_traffic(const struct comparison *comparison)
{
	return comparison->traffic != TRAFFIC_UNKNOWN || comparison->sizes.count;
}

static inline uint64_t mean_waiting(const struct diff_run *run)
{
	return run->waiting.process_count ? run->waiting.waiting_ns / run->waiting.process_count
					  : 0;
}

#endif
