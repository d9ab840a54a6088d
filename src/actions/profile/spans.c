#include "actions/profile/spans.h"

#include "actions/profile/gaps.h"

/*
 * A library's loop has several stacks, and a record for each change would soon turn the ring. So a
 * record ends only once it has this part of the wait so far, which makes some 250 in an hour.
 */
#define LEAST_SHARE 16

static bool goes_on(const struct waiter *waiter, uint64_t from)
{
	const struct wait_record *latest = &waiter->span.copy;

	/* The poll after the one that ended a wait is still a part of that. */
	return waiter->span.place && from <= latest->end_ns + STEP_NS &&
	       (waiter->has_found || waiter->span_progressed_ns == waiter->chunk->progressed_ns);
}

static uint32_t stack_since(const struct waiter *waiter, enum op op, uint64_t from)
{
	const struct stack_chunk *stack = waiter->chunk->stack_ns >= from || op == OP_setup_trywait
						  ? waiter->stack
						  : stacks_here(op);

	return stack ? stack->index : 0;
}

static bool has_moved(const struct waiter *waiter, uint64_t from, uint64_t to)
{
	const struct wait_record *latest = &waiter->span.copy;

	if (!latest->stack)
		return waiter->span_lacks_stack && to >= latest->start_ns + SURE_NS;
	return waiter->chunk->stack_ns >= from && waiter->chunk->stack != latest->stack &&
	       to - latest->start_ns >= (to - waiter->span_began_ns) / LEAST_SHARE;
}

void spans_add(struct waiter *waiter, enum op op, uint64_t from, uint64_t to)
{
	const bool is_same_wait = goes_on(waiter, from);

	if (is_same_wait && !has_moved(waiter, from, to)) {
		waits_extend(&waiter->span, to);
		return;
	}
	if (!is_same_wait)
		waiter->span_began_ns = from;
	/* To unwind would take as long as such a wait. */
	waiter->span_lacks_stack = to < waiter->span_began_ns + SURE_NS;
	waiter->span_progressed_ns = waiter->chunk->progressed_ns;
	waits_begin(&waiter->span, op, waiter->span_lacks_stack ? 0 : stack_since(waiter, op, from),
		    from, to);
}
