/* What the chunks of one file have said so far. It joins the job only once the file is whole. */
#ifndef LFI_RESULTS_READER_DRAFT_H
#define LFI_RESULTS_READER_DRAFT_H

#include "results/layout.h"
#include "results/reader/job.h"

#define CAUSE_NO_MEMORY "there is not enough memory to read it"

/* The calls of one op on one channel, by all threads. */
struct draft_op {
	uint32_t channel;
	uint32_t number;
	const char *name;
	bool has_size;
	struct outcomes outcomes;
	uint64_t sizes[SIZE_BUCKETS];
};

struct draft_rule {
	struct rule_chunk chunk;
	char *name; /* one allocation, with the other strings */
	const char *place;
	const char *actions;
	const char *keys;
	struct outcomes covered;
	uint64_t offset;
	struct delays delays;
	struct link_chunk link;
	struct origin origin;
};

/* One word of a coverage mask. */
struct draft_coverage {
	uint32_t rule;
	uint32_t channel;
	uint32_t word;
	uint64_t bits;
};

/* traffic.c has the types. */
struct draft_traffic {
	struct draft_shape *shapes;
	size_t shape_count;
	struct pending_slot *slots;
	size_t slot_count;
	struct draft_latency *latencies;
	size_t latency_count;
	struct draft_peer *peers;
	size_t peer_count;
};

/* profile_chunks.c has the types. */
struct draft_profile {
	const struct job_module **modules;
	size_t module_count;
	struct draft_stack *stacks;
	size_t stack_count;
	struct awaited_chunk *awaited;
	size_t awaited_count;
};

struct process_draft {
	struct job *job;
	struct process process;
	uint64_t offset; /* of the chunk being read */
	struct job_channel *channels;
	size_t channel_count;
	struct draft_op **ops;
	size_t op_count;
	struct set *op_set;
	struct draft_rule *rules;
	size_t rule_count;
	struct draft_coverage *coverage;
	size_t coverage_count;
	struct draft_traffic traffic;
	struct draft_profile profile;
};

bool chunk_is_known(uint16_t type);
/*
 * Takes in a known chunk, whose sizes were checked. @later is a second reading of a CHUNK_PENDING,
 * and else @chunk. Returns NULL, or what is wrong with it.
 */
const char *draft_add_chunk(struct process_draft *draft, const struct chunk *chunk,
			    const struct chunk *later);

/* The first channel with the same provider and endpoint type. */
uint32_t draft_first_channel_like(const struct process_draft *draft, uint32_t channel);

/* NULL if there is none. */
struct draft_op *draft_find_op(const struct process_draft *draft, uint32_t channel,
			       uint32_t number);
/* NULL if memory ran out. */
struct draft_op *draft_add_op(struct process_draft *draft, uint32_t channel, uint32_t number,
			      const char *name);
/* Moves the process to the end of the job's. False if memory ran out. */
bool draft_commit(struct process_draft *draft);
void draft_free(struct process_draft *draft);

#endif
