/* One chunk, as the functions that take in each type see it. */
#ifndef LFI_RESULTS_READER_VIEW_H
#define LFI_RESULTS_READER_VIEW_H

#include <string.h>

#include "results/layout_record.h"
#include "results/layout_track.h"
#include "results/reader/draft.h"

#define CAUSE_CHANNEL "it is damaged: a chunk names a channel that does not precede it"
#define CAUSE_ORDER "it is damaged: its chunks are not numbered in order"
#define CAUSE_STACK "it is damaged: a chunk names a stack that does not precede it"
#define CAUSE_STRING "it is damaged: a string has no end"
#define MAX_STRINGS 5

struct chunk_view {
	union {
		struct rule_chunk rule;
		struct channel_chunk channel;
		struct counts_chunk counts;
		struct coverage_chunk coverage;
		struct objects_chunk objects;
		struct delays_chunk delays;
		struct link_chunk link;
		struct origin_chunk origin;
		struct shape_chunk shape;
		struct tracking_chunk tracking;
		struct pending_chunk pending;
		struct latencies_chunk latencies;
		struct peer_chunk peer;
		struct name_chunk name;
		struct endpoint_chunk endpoint;
		struct lineage_chunk lineage;
		struct library_chunk library;
		struct domain_chunk domain;
		struct refusal_chunk refusal;
		struct error_chunk error;
		struct counter_chunk counter;
		struct thread_chunk thread;
		struct module_chunk module;
		struct stack_chunk stack;
		struct awaited_chunk awaited;
		struct finding_chunk finding;
	};
	const char *tail;
	const char *later_tail; /* see draft_add_chunk() */
	size_t tail_size;
	const char *strings[MAX_STRINGS];
};

static inline uint64_t tail_word(const struct chunk_view *view, size_t index)
{
	uint64_t word;

	memcpy(&word, view->tail + index * sizeof(word), sizeof(word));
	return word;
}

/* Returns NULL, or what is wrong with the chunk. */
typedef const char *add_chunk_fn(struct process_draft *draft, const struct chunk_view *view);

#endif
