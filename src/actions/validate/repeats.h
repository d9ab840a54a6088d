/*
 * Most posts are like one that the thread has just made. If nothing was found in that, and no
 * control call has come since, only what depends on other posts and other threads is checked again.
 */
#ifndef LFI_ACTIONS_VALIDATE_REPEATS_H
#define LFI_ACTIONS_VALIDATE_REPEATS_H

#include "actions/validate/outstanding.h"
#include "actions/validate/threads.h"
#include "objects/descriptors.h"
#include "objects/peers.h"

struct clean_post {
	uint64_t epoch;
	uint64_t least_bytes, most_bytes; /* of the posts that were clean */
	bool heeds_desc, has_more_checks;
	bool was_refused; /* with -FI_EAGAIN, so the next is a retry, which is not counted again */
	struct region_facts region; /* with heeds_desc and a descriptor */
	struct seat *seat;	    /* NULL unless the model is FI_THREAD_DOMAIN */
	const bool *has_open_batch;
	struct checked_call checked;
};

extern struct thread_area repeats_area;
extern uint64_t repeats_epoch;

void repeats_start(void);
/* After each call that was checked in full. @is_clean: nothing was found in it. */
void repeats_note(const struct checked_call *checked, bool is_clean);

static inline void repeats_forget(void)
{
	RELAXED_ADD(&repeats_epoch, 1);
}

/* These have one buffer, which comes second, and then its size and any descriptor. */
static ALWAYS_INLINE bool may_repeat(enum op op)
{
	return op < OP_atomic_write && !post_infos[op].has_own_flags && op != OP_msg_recvv &&
	       op != OP_msg_sendv && op != OP_tagged_recvv && op != OP_tagged_sendv &&
	       op != OP_rma_readv && op != OP_rma_writev;
}

static ALWAYS_INLINE struct clean_post *clean_post_for(enum op op)
{
	const uint64_t flags = post_infos[op].completion_flags;
	struct clean_post *posts = thread_area_of(here.thread, &repeats_area);

	return &posts[flags & FI_RECV ? 0 : post_infos[op].is_inject ? 1 : flags & FI_SEND ? 2 : 3];
}

/* NULL if the post must be checked in full. */
static ALWAYS_INLINE struct clean_post *repeat_begin(enum op op, const struct object *object,
						     struct post_segment buffer, uint64_t peer,
						     uint64_t context, const void *caller)
{
	struct clean_post *clean = here.thread ? clean_post_for(op) : NULL;

	if (!clean || clean->epoch != RELAXED_LOAD(&repeats_epoch) ||
	    clean->checked.call.object != object || clean->checked.call.op != op ||
	    buffer.bytes > clean->most_bytes || buffer.bytes < clean->least_bytes ||
	    RELAXED_LOAD(clean->has_open_batch))
		return NULL;
	if (peer != clean->checked.call.hot.peer &&
	    peers_standing(object, peer) != PEER_MAY_BE_VALID)
		return NULL;
	if (!post_infos[op].is_inject && clean->heeds_desc &&
	    (buffer.desc != clean->checked.descs[0] || !region_holds(&clean->region, buffer)))
		return NULL;
	if (clean->seat && !seat_take(clean->seat, op, caller))
		return NULL;
	const bool is_retry = clean->was_refused && clean->checked.call.hot.context == context;

	clean->checked.call.caller = caller;
	clean->checked.call.hot.context = context;
	if (!post_infos[op].is_inject && clean->has_more_checks && !is_retry)
		outstanding_check_post(&clean->checked);
	return clean;
}

static ALWAYS_INLINE void repeat_end(struct clean_post *clean, enum op op, int64_t result)
{
	if (clean->seat)
		RELEASE(&clean->seat->occupant, NULL);
	clean->was_refused = result == -FI_EAGAIN;
	if (!post_infos[op].is_inject && result >= 0 && clean->checked.to.is_signalled)
		outstanding_note_post(&clean->checked);
}

/* The seat of @object's domain under FI_THREAD_DOMAIN. False for a model that needs more. */
static ALWAYS_INLINE bool find_only_seat(const struct object *object, struct seat **seat)
{
	const struct object *domain = object->validated->domain;
	const uint32_t model = MEMBER(domain->granted, threading);

	*seat = model == FI_THREAD_DOMAIN && domain->validated ? domain->validated->seats : NULL;
	return *seat || model == FI_THREAD_SAFE || model == FI_THREAD_UNSPEC;
}

#endif
