/* The ring of waits. It is apart from that of calls, so that polling never flushes those. */
#ifndef LFI_ACTIONS_RECORD_WAITS_H
#define LFI_ACTIONS_RECORD_WAITS_H

#include "ops/ops.h"
#include "results/layout_record.h"

/* It takes this part of the size of the ring of calls, on top of that. */
#define WAIT_RING_SHARE 8

/* A thread's latest wait. */
struct kept_wait {
	struct wait_record *place;
	struct wait_record copy;
};

/* NULL unless a rule has `record`. */
extern struct ring_chunk *wait_ring;

void waits_publish(uint64_t bytes);

/* These two need the ring. @stack is 0 for none. */
void waits_begin(struct kept_wait *wait, enum op op, uint32_t stack, uint64_t start_ns,
		 uint64_t end_ns);
void waits_extend(struct kept_wait *wait, uint64_t end_ns);

#endif
