#include "intercept/choose.h"

#include "intercept/handlers.h"
#include "intercept/plans.h"
#include "intercept/shims_fast.h"
#include "intercept/shims_general.h"
#include "intercept/shims_validating.h"

#define MAX_TABLE_WORDS 16

/* The first op of each slot, plus one; 0 for a slot without a row. */
static uint8_t first_ops[TABLE_COUNT][MAX_TABLE_WORDS];
_Static_assert(OP_COUNT < UINT8_MAX, "first_ops holds an op in a byte");

/* The caller holds the lock. */
static bool find_op(enum table table, size_t slot, enum op *found)
{
	if (!first_ops[TABLE_fid][OP_SLOT_setup_close]) {
		for_each_op(op) {
			uint8_t *first = &first_ops[op_infos[op].table][op_infos[op].slot];

			*first = *first ? *first : op + 1;
		}
	}
	if (slot >= MAX_TABLE_WORDS || !first_ops[table][slot])
		return false;
	*found = first_ops[table][slot] - 1;
	return true;
}

static bool needs_shim(const struct object *object, enum op op)
{
	return op_mask_has(&plans_of(object)->shimmed, op) || handler_of(object, op);
}

static void *fid_shim(size_t slot)
{
	if (slot == OP_SLOT_setup_close)
		return (void *)shim_close;
	if (slot == OP_SLOT_setup_ep_bind)
		return (void *)shim_bind;
	return slot == OP_SLOT_setup_control ? (void *)shim_control : NULL;
}

/* One that names its peers must meet that of a retried post, which takes a struct call. */
static bool only_profiles(const struct object *object, enum op op)
{
	const uint32_t observations = plans_of(object)->of[op].observations;

	return (op_infos[op].traits & (OP_POST | OP_COLLECTIVE | OP_CQ_READ) ||
		op == OP_cntr_read) &&
	       !object->channel->names_peers &&
	       observations % OBSERVE_END == (OBSERVE_COUNT | OBSERVE_WAITING) &&
	       __builtin_popcount(observations / OBSERVE_END) == 1;
}

static void *fast_shim_for(const struct object *object, enum op op)
{
	const struct plan *plan = &plans_of(object)->of[op];
	const bool has_handler = handler_of(object, op);
	const bool does_more = has_handler || plan->gates.count || plan->follows || plan->unbatches;

	/* A thread may never return from a wait, which only the general shim allows for. */
	if (op_blocks(op) || plan->always_acts || plan->gates.count > MAX_COMPOSED_GATES)
		return NULL;
	/* Of all handlers, the composed shim can stand in only for that of a CQ's reads. */
	if (has_handler && !(op_infos[op].traits & OP_CQ_READ))
		return NULL;
	if (object->channel->is_linked)
		return plan->hooks ? NULL : shim_fast(op, FAST_LINKED);
	if (plan->hooks)
		return does_more || plan->observations || __builtin_popcount(plan->hooks) > 1
			       ? NULL
			       : shim_fast(op, FAST_HOOKING);
	if (!does_more && only_profiles(object, op))
		return shim_fast(op, FAST_PROFILING);
	if (has_handler || !plan->is_plain)
		return shim_fast(op, FAST_COMPOSED);
	return shim_fast(op,
			 !does_more && plan->observations ? FAST_COUNTING : FAST_COMPOSED_PLAIN);
}

/* Returns the shim that checks. The plan's inner shim must serve each object that has the plan. */
static void *behind_checks(const struct object *object, enum op op, void *fast)
{
	struct plan *plan = &plans_of(object)->of[op];
	const uint32_t traits = op_infos[op].traits;

	if (!fast || !(traits & (OP_POST | OP_CQ_READ)) || plan->hooks)
		return NULL;
	RELAXED_STORE(&plan->inner_shim, object->channel->is_linked || (traits & OP_POST)
						 ? fast
						 : shim_fast(op, FAST_COMPOSED));
	return shim_validating(op);
}

void *choose_shim(const struct object *object, enum table table, size_t slot)
{
	void *fast;
	bool needed;
	enum op op;

	if (!find_op(table, slot, &op))
		return NULL;
	/* The rows that share a slot are neighbours. */
	needed = needs_shim(object, op);
	for (enum op other = op + 1;
	     other < OP_COUNT && op_infos[other].table == table && op_infos[other].slot == slot;
	     other++)
		needed |= needs_shim(object, other);
	if (!needed)
		return NULL;
	if (table == TABLE_fid && fid_shim(slot))
		return fid_shim(slot);
	fast = fast_shim_for(object, op);
	if (object->channel->is_validated)
		fast = behind_checks(object, op, fast);
	return fast ? fast : shim_general(op);
}

bool is_shim(enum table table, size_t slot, const void *function)
{
	enum op op;

	if (!function || !find_op(table, slot, &op))
		return false;
	for (enum fast_shim kind = 0; kind < FAST_SHIM_COUNT; kind++) {
		if (function == shim_fast(op, kind))
			return true;
	}
	return function == shim_general(op) || function == shim_validating(op);
}
