/*
 * The merged results of some processes. Start from a zeroed struct job, add files with read.h, then
 * call job_finish() of finish.h. The job owns every string, and equal strings are one pointer. They
 * hold whatever bytes the files held.
 */
#ifndef LFI_RESULTS_READER_JOB_H
#define LFI_RESULTS_READER_JOB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "ops/ops.h"
#include "results/layout_errors.h"
#include "results/layout_record.h"
#include "results/layout_track.h"
#include "results/reader/finding.h"
#include "results/reader/link.h"
#include "results/reader/location.h"
#include "results/reader/profile.h"
#include "results/reader/setup.h"
#include "results/reader/times.h"

struct outcomes {
	uint64_t ok;
	uint64_t again;
	uint64_t errors;
	uint64_t injected;
	uint64_t bytes;
	/* The errors less the ordinary answers, and the posts that failed after they were accepted.
	 */
	uint64_t failures;
	/* What its receives took, under `track`. */
	uint64_t messages;
	uint64_t message_bytes;
	uint64_t unsized;  /* messages whose length is not known */
	uint64_t total_ns; /* in the calls of the slow families, under `profile` */
};

struct process_op {
	const char *name;
	const struct op_info *info; /* NULL for an op that only a newer lfi knows */
	struct job_channel channel;
	struct outcomes outcomes;
	uint64_t *sizes; /* ok calls by size_bucket(), up to the last that has any */
	uint32_t size_count;
};

struct delays {
	uint64_t asked_ns;
	bool was_set; /* `lfi set` has changed the time, to @set_ns */
	uint64_t set_ns;
	struct times achieved;
};

struct origin_frame {
	uint64_t address; /* a return address, as the object file numbers it */
	const char *path;
};

/* Where a rule first fired. Only the processes of `lfi sweep` say. */
struct origin {
	const char *op;		     /* NULL if it is not known */
	struct origin_frame *frames; /* innermost first */
	size_t frame_count;
};

/* A rule, over all the processes whose config had it. */
struct job_rule {
	const char *name;
	const char *place;
	const char *actions;
	const char *keys; /* "ops=send action=delay time=1ms"; NULL if no file has them */
	uint32_t flags;	  /* enum rule_flag, of any process */
	bool reached;	  /* by a call, if only by one that ended in -FI_EAGAIN */
	bool was_armed;	  /* in any process, at any time */
	size_t process_count;
	uint64_t matched;
	uint64_t fired;
	uint64_t undelivered; /* in the processes that have ended */
	uint64_t misses[MISS_COUNT];
	struct delays delays;
	struct tuning tuning; /* of the last process in which it fired */
	struct link_chunk link;
};

struct process_rule {
	struct job_rule *rule;
	uint64_t matched;
	uint64_t fired;
	uint64_t undelivered; /* of those: receives that were to fail, and have had no message */
	uint64_t misses[MISS_COUNT];
	uint64_t signal;	 /* that its `kill` has sent to the process; 0 for none */
	uint64_t first_fired_ns; /* as in struct rule_chunk */
	uint64_t last_fired_ns;
	struct tuning tuning;
	bool armed;
	uint64_t offset; /* of its chunk in the file */
	struct delays delays;
	struct link_chunk link;
	struct origin origin;
};

struct process_objects {
	const char *kind;
	struct job_channel channel;
	uint64_t opened;
	uint64_t closed;
	uint64_t busy;
};

struct process_pending {
	const char *op;
	struct job_channel channel;
	struct remote peer;
	uint32_t flags; /* enum pending_flag */
	int32_t tid;
	uint64_t tag;
	uint64_t ignore;
	uint64_t bytes;
	uint64_t context;
	uint64_t posted_ns;
	uint64_t age_ns;   /* set by job_finish() */
	bool age_at_least; /* its process died, some time after it was last seen alive */
};

struct process_latency {
	const char *op;
	struct job_channel channel;
	struct times times; /* without a total, so without a mean */
};

struct process_peer {
	struct job_channel channel;
	struct remote remote;
	uint64_t calls;
	uint64_t bytes;
};

/* The messages that a process has sent to one peer, under `track`. */
struct process_sending {
	struct job_channel channel;
	struct remote remote;
	uint64_t messages[MESSAGE_KIND_COUNT];
	uint64_t tags[KEPT_TAGS]; /* as in struct peer_chunk */
};

struct inbox {
	uint64_t taken[MESSAGE_KIND_COUNT];
	uint64_t sent[MESSAGE_KIND_COUNT]; /* to it, by the job's processes; set by job_finish() */
	uint64_t last_tags[3]; /* as in struct latencies_chunk, of each tagged op that took any */
	uint32_t last_tag_count;
	uint32_t untracked; /* BIT(enum message_kind), where it may have taken more */
};

/* What an error means. Healthy jobs get all but the first. */
enum error_answer {
	ANSWER_FAILURE,
	ANSWER_NOTICE, /* -FI_EAVAIL, whose entry is judged by itself */
	ANSWER_NO_MESSAGE,
	ANSWER_CANCELLED,
	ANSWER_DISCONNECTED,
	ANSWER_WAIT_ENDED,
	ANSWER_QUERY,
};

struct process_error {
	const char *op;
	const struct op_info *info; /* NULL if it is not known */
	bool is_op_guessed;	    /* it is the most called of several that fit */
	struct job_channel channel;
	struct remote peer;
	enum error_answer answer;
	struct error_chunk first; /* its error is 0 for those that only a counter has told */
};

struct process_counter {
	struct job_channel channel;
	struct counter_chunk seen;
};

/* An address of one of the process's endpoints. */
struct process_name {
	const char *provider;
	const char *address;
	uint64_t endpoint_ns; /* 0 in the file of an older lfi */
};

/* Who an fi_addr_t of one peer map is. */
struct process_route {
	uint32_t peer_map;
	struct job_channel channel;
	struct remote remote;
	/* Set by job_finish(): of remote.process, if just one can have the address. */
	const struct endpoint_chunk *endpoint;
};

enum process_state {
	PROCESS_EXITED,
	PROCESS_RUNNING,
	PROCESS_DIED,
	PROCESS_STATE_COUNT
};

struct process {
	const char *program;
	const char *host;
	const char *boot_id;
	const char *run_id;
	const char *command;
	int32_t pid;
	int32_t rank;	    /* -1 for none */
	uint32_t job_size;  /* 0 if it is not known */
	bool is_picked;	    /* see RESULT_PICKED */
	bool is_incomplete; /* see RESULT_INCOMPLETE */
	enum process_state state;
	bool elsewhere; /* it ran on another host */
	bool locks_file;
	uint64_t start_ticks;
	uint64_t opened_ns;
	uint64_t exited_ns;
	dev_t device;
	ino_t inode;	  /* 0 if it was read from memory */
	bool is_own_file; /* the reader owns the file, and no other user may write to it */
	struct process_setup setup;

	struct process_op *ops; /* those that were called, by channel and then as `lfi ops` */
	size_t op_count;
	struct process_rule *rules; /* those that apply to it */
	size_t rule_count;
	struct process_objects *objects;
	size_t object_count;
	const char **warnings;
	size_t warning_count;
	struct process_error *errors;
	size_t error_count;
	struct process_finding *findings;
	size_t finding_count;

	/* From `track` and `count by=peer`. */
	bool is_tracked;
	uint64_t alive_ns;
	uint64_t untracked;		 /* posts that found the table full */
	uint64_t unsignalled;		 /* posts that have no completion to wait for */
	struct process_pending *pending; /* oldest first */
	size_t pending_count;
	struct process_latency *latencies;
	size_t latency_count;
	struct process_peer *peers; /* those that it called */
	size_t peer_count;
	struct process_name *names;
	size_t name_count;
	struct process_sending *sendings;
	size_t sending_count;
	struct inbox inbox;
	struct process_counter *counters;
	size_t counter_count;
	struct registration_slot *registrations; /* the much repeated ones, slowest first */
	size_t registration_count;

	/* From `record`. */
	struct endpoint_chunk *endpoints; /* by fid, and then by time */
	size_t endpoint_count;
	struct process_route *routes; /* by peer map and fi_addr_t; they need `track` too */
	size_t route_count;
	bool has_reused_routes; /* so a post may have gone elsewhere than its route says */

	struct process_profile profile;
};

struct skipped_file {
	const char *path;
	const char *cause;
};

struct job {
	const char *run_id; /* if set, the files of other runs are passed over */
	locate_fn *locate;  /* if set, job_finish() names the call sites with it */
	/* For a job without files: it is one of MPI, and a call of libfabric would have made one.
	 */
	bool is_mpi_without_libfabric;
	struct process *processes;
	size_t process_count;
	struct job_rule **rules;
	size_t rule_count;
	struct job_channel *channels;
	size_t channel_count;
	struct skipped_file *skipped;
	size_t skipped_count;
	bool out_of_memory; /* something is missing that `skipped` does not name */

	struct set *string_set;
	struct set *rule_set;
	struct set *channel_set;
	struct set *module_set;
	struct set *stack_set;
	struct set *site_set;
	struct set *call_set;
};

/* The job's own copy of @string; NULL if memory ran out. */
const char *job_string(struct job *job, const char *string);
/* Finds or adds a rule; NULL if memory ran out. */
struct job_rule *job_rule(struct job *job, const char *name, const char *place,
			  const char *actions);

/* The actions that change what a program gets; the likelier causes of a hang first. */
#define FAULT_ACTION_COUNT 6
extern const char *const fault_actions[FAULT_ACTION_COUNT];

/* In a rule that applies to some process. */
bool job_has_action(const struct job *job, const char *action);
bool process_has_action(const struct process *process, const char *action);
/* Whether the file of some process could not grow. */
bool job_is_incomplete(const struct job *job);
/* Notes that @channel, whose strings are the job's, is in use. False if memory ran out. */
bool job_note_channel(struct job *job, struct job_channel channel);
void job_skip(struct job *job, const char *path, const char *cause);
void job_free(struct job *job);

bool process_warn(struct job *job, struct process *process, const char *message);
void process_free(struct process *process);
const char *process_state_name(enum process_state state);

void outcomes_add(struct outcomes *sum, const struct outcomes *more);
int compare_channels(const struct job_channel *a, const struct job_channel *b);
int compare_ops(const struct process_op *a, const struct process_op *b);
/* By op and code, and by what they mean. */
int compare_error_kinds(const struct process_error *a, const struct process_error *b);

/* NULL for an op that only a newer lfi knows. @number is the writer's. */
const struct op_info *op_info_named(const char *name, uint32_t number);

static inline bool error_is_of(const struct process_error *error, const struct process_op *op)
{
	return error->op == op->name && !compare_channels(&error->channel, &op->channel);
}

static inline bool error_is_real_failure(const struct process_error *error)
{
	return error->answer == ANSWER_FAILURE && !(error->first.flags & ERROR_IS_INJECTED);
}

/* The file does not say whether the rule's window is open, but a closed one holds nothing. */
static inline bool link_is_down(const struct process_rule *share)
{
	return share->tuning.down && share->armed && share->link.held;
}

static inline uint64_t sending_total(const struct process_sending *sending)
{
	return sending->messages[MESSAGE_UNTAGGED] + sending->messages[MESSAGE_TAGGED];
}

/* -1 if it is not known. */
static inline int32_t remote_rank(const struct remote *remote)
{
	return remote->process ? remote->process->rank : -1;
}

/* A multi-receive buffer stays posted for as long as it has room: its age means nothing. */
static inline bool pending_is_idle(const struct process_pending *pending)
{
	return pending->flags & PENDING_MULTI_RECV;
}

/* A live file's counters are read at different moments, so a difference may fall below zero. */
static inline uint64_t less_or_zero(uint64_t value, uint64_t less)
{
	return value > less ? value - less : 0;
}

/* The smallest size in a size_bucket(). */
static inline uint64_t bucket_floor(uint32_t bucket)
{
	return bucket ? BIT(bucket - 1) : 0;
}

#endif
