#include "intercept/handlers.h"

#include "intercept/demand.h"
#include "intercept/lifecycle.h"
#include "intercept/memory/release.h"
#include "intercept/opening.h"
#include "intercept/plans.h"
#include "objects/domains.h"
#include "objects/error_notes.h"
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
CONDITION(watches_counter, object->counter && RELAXED_LOAD(&object->counter->is_watched))
CONDITION(follows_counter, may_alter_counter(object, op) || watches_counter(object, op))
CONDITION(has_rules, plans_of(object)->of[op].observations || plans_of(object)->of[op].gates.count)
CONDITION(names_errors, is_followed_cq(object, op) || has_rules(object, op))
CONDITION(may_have_stuck_posts, object->endpoint && object->channel->fails_completions)
CONDITION(may_alter_any_cq, plans_of(object)->provider->needs & (NEED_ALTERING | NEED_LINK))
CONDITION(is_demanding, object->kind == KIND_EQ && demand_is_made())
CONDITION(has_peers, object->peers != NULL)
CONDITION(is_in_file, object->channel->index >= 0)
CONDITION(names_peers, object->channel->names_peers)

static const struct handler data_handlers[] = {
	{ reading_read,     is_followed_cq,       OP_cq_read, .before_hooks = true },
	{ reading_read,     is_followed_cq,       OP_cq_readfrom, .before_hooks = true },
	{ reading_read,     is_followed_cq,       OP_cq_sread, .before_hooks = true },
	{ reading_read,     is_followed_cq,       OP_cq_sreadfrom, .before_hooks = true },
	{ errors_readerr,   names_errors,         OP_cq_readerr, .before_hooks = true },
	{ error_note_event, has_rules,            .op = OP_eq_readerr },
	{ demand_read_event, is_demanding,        .op = OP_eq_read },
	{ demand_read_event, is_demanding,        .op = OP_eq_sread },
	{ posting_cancel,   may_have_stuck_posts, OP_setup_cancel, .before_hooks = true },
	{ errors_strerror,  may_alter_cq,         .op = OP_cq_strerror },
	{ waking_cq_signal, may_alter_cq,         .op = OP_cq_signal },
	{ waking_trywait,   may_alter_any_cq,     .op = OP_setup_trywait },
	{ counter_read,     follows_counter,      .op = OP_cntr_read },
	{ counter_readerr,  follows_counter,      .op = OP_cntr_readerr },
	{ counter_add,      watches_counter,      .op = OP_cntr_add },
	{ counter_set,      follows_counter,      .op = OP_cntr_set },
	{ counter_seterr,   may_alter_counter,    .op = OP_cntr_seterr },
	{ counter_wait,     follows_counter,      .op = OP_cntr_wait },
	{ peers_insert,     has_peers,            .op = OP_av_insert },
	{ peers_insertsvc,  has_peers,            .op = OP_av_insertsvc },
	{ peers_insertsym,  has_peers,            .op = OP_av_insertsym },
	{ peers_remove,     has_peers,            .op = OP_av_remove },
	{ domains_getname,  is_in_file,           .op = OP_cm_getname },
	{ peers_setname,    names_peers,          .op = OP_cm_setname },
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
