#include "intercept/handlers.h"

#include "intercept/lifecycle.h"
#include "intercept/memory/release.h"
#include "intercept/opening.h"
#include "intercept/plans.h"
#include "objects/peers.h"
#include "pending/counter_calls.h"
#include "pending/errors.h"
#include "pending/posting.h"
#include "pending/reading.h"

#define CONDITION(name, condition)                                \
	static bool name(const struct object *object, enum op op) \
	{                                                         \
		(void)op;                                         \
		return condition;                                 \
	}

/* clang-format off */
CONDITION(is_followed_cq, object->cq && RELAXED_LOAD(&object->cq->is_followed))
CONDITION(may_alter_cq, object->cq && RELAXED_LOAD(&object->cq->may_be_altered))
CONDITION(may_alter_counter, object->counter && RELAXED_LOAD(&object->counter->may_be_altered))
CONDITION(may_have_stuck_posts, object->endpoint && object->channel->fails_completions)
CONDITION(may_alter_any_cq, plans_of(object)->provider->needs & NEED_ALTERING)
CONDITION(has_peers, object->peers != NULL)
CONDITION(names_peers, object->channel->names_peers)

static const struct handler data_handlers[] = {
	{ OP_cq_read,       reading_read,     is_followed_cq,       .before_hooks = true },
	{ OP_cq_readfrom,   reading_read,     is_followed_cq,       .before_hooks = true },
	{ OP_cq_sread,      reading_read,     is_followed_cq,       .before_hooks = true },
	{ OP_cq_sreadfrom,  reading_read,     is_followed_cq,       .before_hooks = true },
	{ OP_cq_readerr,    errors_readerr,   is_followed_cq,       .before_hooks = true },
	{ OP_setup_cancel,  posting_cancel,   may_have_stuck_posts, .before_hooks = true },
	{ OP_cq_strerror,   errors_strerror,  .is_needed = may_alter_cq },
	{ OP_cq_signal,     waking_cq_signal, .is_needed = may_alter_cq },
	{ OP_setup_trywait, waking_trywait,   .is_needed = may_alter_any_cq },
	{ OP_cntr_read,     counter_read,     .is_needed = may_alter_counter },
	{ OP_cntr_readerr,  counter_readerr,  .is_needed = may_alter_counter },
	{ OP_cntr_set,      counter_set,      .is_needed = may_alter_counter },
	{ OP_cntr_seterr,   counter_seterr,   .is_needed = may_alter_counter },
	{ OP_cntr_wait,     counter_wait,     .is_needed = may_alter_counter },
	{ OP_av_insert,     peers_insert,     .is_needed = has_peers },
	{ OP_av_insertsvc,  peers_insertsvc,  .is_needed = has_peers },
	{ OP_av_insertsym,  peers_insertsym,  .is_needed = has_peers },
	{ OP_av_remove,     peers_remove,     .is_needed = has_peers },
	{ OP_cm_getname,    peers_getname,    .is_needed = names_peers },
	{ OP_cm_setname,    peers_setname,    .is_needed = names_peers },
	{ .run = NULL }
};
/* clang-format on */

static const struct handler memory_handler = { .run = release_memory, .for_anyone = true };
static const struct handler *handlers[OP_COUNT];

static void add(const struct handler *list)
{
	for (; list->run; list++)
		handlers[list->op] = list;
}

void handlers_init(void)
{
	add(opening_handlers);
	add(lifecycle_handlers);
	add(data_handlers);
	for (enum op op = FIRST_MEMORY_OP; op < OP_COUNT; op++)
		handlers[op] = &memory_handler;
}

const struct handler *handler_of(const struct object *object, enum op op)
{
	const struct handler *handler = object ? handlers[op] : NULL;

	return handler && (!handler->is_needed || handler->is_needed(object, op)) ? handler : NULL;
}
