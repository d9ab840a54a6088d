#include "actions/validate/outstanding.h"

#include "actions/validate/checksums.h"
#include "actions/validate/findings.h"

/* A domain may have hundreds of CQs. A context is looked for on the endpoint's own, and on so many.
 */
#define SEARCHED_CQS 4

/* These need the table's lock. A counter may have told the program that the post is over. */
static bool is_surely_outstanding(const struct pending_op *op)
{
	return op && !counter_for(op->endpoint, op->flags);
}

static struct other_call call_of(const struct pending_op *op)
{
	return (struct other_call){ op->checked_sequence == op->sequence ? op->caller : NULL,
				    op->op };
}

static const struct pending_op *user_on(const struct pending_table *table,
					const struct cq_state *cq, const void *context)
{
	return first_with(bucket_of(table, hash_of(cq, context, CHAIN_FIRST, 0)), cq, context);
}

static const struct pending_op *user_of(const struct endpoint_state *endpoint, const void *context)
{
	const struct pending_table *table = endpoint->table;
	const struct pending_op *op =
		table->has_shared_receives ? user_on(table, NULL, context) : NULL;
	const struct cq_state *cq = table->cqs;

	for (size_t i = 0; !op && cq && i < SEARCHED_CQS; i++, cq = cq->next)
		op = user_on(table, cq, context);
	for (enum direction direction = 0; !op && cq && direction < DIRECTION_COUNT; direction++)
		op = user_on(table, endpoint->cqs[direction], context);
	return op;
}

static void check_context(const struct checked_call *checked)
{
	const char *mode = context_mode_of(checked) & FI_CONTEXT2 ? "FI_CONTEXT2" : "FI_CONTEXT";
	const void *context = (const void *)checked->call.hot.context;
	struct pending_table *table = checked->to.endpoint->table;
	const struct pending_op *user;
	struct other_call other;
	bool is_in_use;

	if (!context) {
		FOUND(checked, BAD_CONTEXT, "fi_getinfo(3)",
		      "%s has a NULL context, but under %s the provider writes to it",
		      name_of(checked), mode);
		return;
	}
	pending_lock(table);
	user = user_of(checked->to.endpoint, context);
	is_in_use = is_surely_outstanding(user);
	other = is_in_use ? call_of(user) : no_other_call;
	pending_unlock(table);
	if (is_in_use)
		FOUND_WITH(
			checked, BAD_CONTEXT, "fi_getinfo(3)", other,
			"%s has the context %p, which under %s still belongs to an outstanding %s",
			name_of(checked), context, mode, op_infos[other.op].name);
}

struct due_count {
	const struct cq_state *cq;
	size_t count;
};

static bool count_due(struct pending_op *op, void *data)
{
	struct due_count *due = data;

	due->count += op->cq == due->cq;
	return false;
}

/* The posts are counted only when so many have been made that there could be too many. */
static void check_room(const struct checked_call *checked, struct cq_state *cq)
{
	struct validated *state = cq->object->validated;
	struct due_count due = { cq, 1 };

	if (!state || !state->cq_size || RELAXED_ADD(&state->most_due, 1) < state->cq_size)
		return;
	pending_lock(cq->table);
	pending_find(cq->table, count_due, &due);
	RELAXED_STORE(&state->most_due, due.count);
	pending_unlock(cq->table);
	if (due.count > state->cq_size)
		FOUND(checked, CQ_OVERRUN, "fi_domain(3)",
		      "with this %s, %zu completions are due on a CQ that holds %zu, and resource management is disabled",
		      name_of(checked), due.count, state->cq_size);
}

void outstanding_check_post(struct checked_call *checked)
{
	const struct granted *granted = checked->call.object->granted;

	if (!checked->to.is_signalled)
		return;
	if (context_mode_of(checked) && is_checked(checked, CHECK_BAD_CONTEXT))
		check_context(checked);
	if (granted->resource_management == FI_RM_DISABLED && checked->to.cq &&
	    is_checked(checked, CHECK_CQ_OVERRUN))
		check_room(checked, checked->to.cq);
	if (is_checked(checked, CHECK_BUFFER_CHANGED) && !is_receive(checked->to.flags))
		checked->checksum = checksum_take(checked);
}

/* It is the newest with its context, unless another thread has read its completion already. */
void outstanding_note_post(struct checked_call *checked)
{
	struct endpoint_state *endpoint = checked->to.endpoint;
	struct pending_op *op;

	pending_lock(endpoint->table);
	op = endpoint->ops;
	while (op && op->checked_sequence != op->sequence &&
	       (op->context != (void *)checked->call.hot.context || op->op != checked->call.op))
		op = op->sibling;
	if (op && op->checked_sequence != op->sequence) {
		op->checked_sequence = op->sequence;
		op->caller = checked->call.caller;
		memcpy(op->descs, checked->descs, sizeof(op->descs));
		op->checksum = checked->checksum;
		op->has_checksum = checked->checksum;
		checked->checksum = NULL;
	}
	pending_unlock(endpoint->table);
}

static bool uses_descriptor(struct pending_op *op, void *desc)
{
	for (size_t i = 0; op->checked_sequence == op->sequence && i < ARRAY_SIZE(op->descs); i++) {
		if (op->descs[i] == desc)
			return is_surely_outstanding(op);
	}
	return false;
}

void outstanding_check_region_close(const struct checked_call *checked)
{
	const struct object *region = checked->call.object;
	struct pending_table *table = region->parent->pending;
	void *desc = ((const struct fid_mr *)region->fid)->mem_desc;
	const struct pending_op *user;
	struct other_call other;

	if (!table || !desc || RELAXED_LOAD(&region->opens) > 1 ||
	    !is_checked(checked, CHECK_CLOSED_IN_USE))
		return;
	pending_lock(table);
	user = pending_find(table, uses_descriptor, desc);
	other = user ? call_of(user) : no_other_call;
	pending_unlock(table);
	if (user)
		FOUND_WITH(checked, CLOSED_IN_USE, "fi_mr(3)", other,
			   "an MR is closed while an outstanding %s uses its descriptor %p",
			   op_infos[other.op].name, desc);
}
