/*
 * Decides whether a rule fires on a call.
 *
 * Each call that passes the rule's filters takes a numbered ticket, and the number alone decides.
 * A call that ends in -FI_EAGAIN hands its ticket back for the next one. No number is given out
 * twice, so `when=N` fires once however threads interleave. Tickets that will not fire are issued
 * in batches, which leaves a call nothing to compute.
 */
#ifndef LFI_ACTIONS_TRIGGER_H
#define LFI_ACTIONS_TRIGGER_H

#include <rdma/fabric.h>

#include "actions/action.h"

enum ticket {
	TICKET_NONE, /* a filter or the window kept the call out */
	TICKET_QUIET,
	TICKET_FIRING,
	TICKET_FIRING_AGAIN, /* one that was handed back */
};

static inline bool ticket_fires(enum ticket ticket)
{
	return ticket >= TICKET_FIRING;
}

/* Sets up @live for @rule, which has these @needs. It has no state in the result file yet. */
void trigger_init(struct live_rule *live, const struct rule *rule, struct needs needs);

enum ticket trigger_take(struct live_rule *live, const struct call *call);
void trigger_hand_back(struct live_rule *live, enum ticket ticket);

/*
 * For a posted receive of @op, when a message comes for it. @peer is FI_ADDR_UNSPEC if unknown.
 * The caller has seen to address=.
 */
enum ticket trigger_take_late(struct live_rule *live, enum op op, uint64_t bytes, uint64_t peer,
			      uint64_t tag);
/* Whether the rule is armed, and in its window. */
bool trigger_is_open(struct live_rule *live);

/* Whether the next call that passes the rule's filters would fire it. */
bool trigger_may_fire_next(struct live_rule *live);

static ALWAYS_INLINE bool trigger_take_spare(uint64_t *spares)
{
	uint64_t count = RELAXED_LOAD(spares);

	while (likely(count)) {
		if (likely(__atomic_compare_exchange_n(spares, &count, count - 1, true,
						       __ATOMIC_RELAXED, __ATOMIC_RELAXED)))
			return true;
	}
	return false;
}

/* What live_rule.gate_checks holds. With none, a call only takes a quiet ticket. */
enum gate_check {
	GATE_FILTERS = 1 << 0,
	GATE_WINDOW = 1 << 1,
	GATE_OBSERVES = 1 << 2, /* it fires on every call that gets this far, and only observes */
	GATE_PER_MESSAGE = 1 << 3, /* it leaves posts alone */
	GATE_LINK = 1 << 4,	   /* GATE_OBSERVES holds only while its link keeps nothing */
	GATE_ADDRESS = 1 << 5,
};

/* Whether a link with this tuning passes each transmit on at once. */
static ALWAYS_INLINE bool tuning_is_perfect(const struct tuning *tuning)
{
	return !(RELAXED_LOAD(&tuning->latency_ns) | RELAXED_LOAD(&tuning->rate) |
		 RELAXED_LOAD(&tuning->down));
}

static inline bool trigger_is_per_message(const struct live_rule *live)
{
	return live->gate_checks & GATE_PER_MESSAGE;
}

/* @fields are the op's: a rule has no filter on one that the op lacks. */
static ALWAYS_INLINE bool filters_keep_out(const struct live_rule *live, uint64_t fields,
					   uint64_t bytes, uint64_t peer, uint64_t tag)
{
	return (live->gate_checks & GATE_FILTERS) &&
	       (((fields & BIT(FIELD_bytes)) && bytes - live->size_first > live->size_span) ||
		((fields & BIT(FIELD_tag)) && (tag & live->tag_mask) != live->tag) ||
		((fields & BIT(FIELD_peer)) && peer - live->peer_first > live->peer_span));
}

static ALWAYS_INLINE enum ticket trigger_issue_firing(struct rule_chunk *state)
{
	RELAXED_ADD(&state->issued, 1);
	RELAXED_ADD(&state->issued_firing, 1);
	return TICKET_FIRING;
}

/* A read that only drives progress has no failure to imitate either. */
static ALWAYS_INLINE bool is_spared_by_faults(uint32_t traits, uint64_t count, uint64_t post_flags)
{
	return (traits & OP_CQ_READ) ? !count : post_flags & SPARED_FLAGS;
}

/* Of the spared posts, those that move data, so that a user would expect a fault there. */
static ALWAYS_INLINE bool escapes_faults(uint64_t post_flags)
{
	return (post_flags & (FI_CLAIM | FI_TRIGGER)) && !(post_flags & (FI_PEEK | FI_DISCARD));
}

#endif
