/* Adding to a counter what the provider never saw. */
#ifndef LFI_PENDING_COUNTER_H
#define LFI_PENDING_COUNTER_H

#include "pending/state.h"

/* opx has none. */
static inline bool counter_has_adderr(const struct counter_state *counter)
{
	const struct fid_cntr *cntr = (const struct fid_cntr *)counter->object->fid;

	return cntr && FI_CHECK_OP(cntr->ops, struct fi_ops_cntr, adderr);
}

/*
 * For a rule that is about to alter a post of @counter. False if it must not: a thread waits there,
 * and the provider has no fi_cntr_adderr() to end its wait. Later waits are then cut short.
 */
bool counter_prepare(struct counter_state *counter);

/* The caller holds no lock. */
void counter_add_success(struct counter_state *counter);
void counter_add_error(struct counter_state *counter);

/* For a link: reads the provider's value. False while that lacks a success that lfi has shown. */
bool counter_catch_up(struct counter_state *counter);

/* For a link. The value shows one more success from now on. */
static inline void counter_show_success(struct counter_state *counter)
{
	RELAXED_ADD(&counter->hidden, -1);
}

/* The provider is about to count one that must not show. Until it has, the value holds still. */
static inline void counter_hide_success(struct counter_state *counter)
{
	ORDERED_STORE(&counter->is_linked, true);
	ORDERED_STORE(&counter->is_altered, true);
	ORDERED_ADD(&counter->hidden, 1);
}

#endif
