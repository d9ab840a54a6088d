#include "intercept/arrival.h"

#include "actions/list.h"
#include "actions/trigger.h"
#include "intercept/origin.h"
#include "intercept/plans.h"
#include "objects/peers.h"

static enum ticket take_ticket(struct live_rule *live, const struct pending_op *op, uint64_t bytes,
			       uint64_t peer, uint64_t tag)
{
	if ((live->gate_checks & GATE_ADDRESS) &&
	    !(peers_rules(op->endpoint->object, peer) & live->rule->address_bit))
		return TICKET_NONE;
	return trigger_take_late(live, op->op, bytes, peer, tag);
}

/* A rule numbers each receive once: at its post, or else at the first message that it sees. */
static bool fires_on_post(struct live_rule *live, struct pending_op *op, uint64_t bit,
			  struct completion_fault *fault)
{
	if (!(op->numbered & bit)) {
		const enum ticket ticket =
			take_ticket(live, op, op->bytes, pending_fi_addr(op), op->tag);

		op->numbered |= ticket == TICKET_NONE ? 0 : bit;
		fault->rules |= ticket_fires(ticket) ? bit : 0;
		return ticket_fires(ticket);
	}
	return (fault->rules & bit) && trigger_is_open(live);
}

static void act(struct live_rule *live, struct call *call)
{
	if (live->needs.flags & NEED_FAULT)
		origin_note(live, call->op);
	for_each_action(action, live->rule->actions)
	{
		if (action->needs(live->rule).flags & NEED_ALTERING)
			action->before(live, call);
	}
}

/* What the CQ's format does not say of the message is taken from its receive. */
static __attribute__((noinline)) void judge(struct pending_op *op,
					    const struct fi_cq_tagged_entry *entry, size_t size,
					    const fi_addr_t *source, const struct rule_list *gates)
{
	const bool has_length = size > sizeof(struct fi_cq_entry);
	const bool is_message = !has_length || brings_message(entry->flags);
	const uint64_t length = has_length ? entry->len : op->bytes;
	const uint64_t tag = size == sizeof(*entry) ? entry->tag : op->tag;
	const uint64_t peer = source && *source != FI_ADDR_NOTAVAIL && op->endpoint->has_sources
				      ? *source
				      : pending_fi_addr(op);
	struct completion_fault fault = { .rules = op->has_fault ? op->fault.rules : 0,
					  .has_failed = op->has_fault && op->fault.has_failed };
	struct call call = { .op = op->op, .thread = here.thread, .fault = &fault };

	for (uint32_t i = 0; is_message && i < gates->count; i++) {
		struct live_rule *live = gates->rules[i];
		const int32_t error = fault.error;
		const uint64_t bit = gate_bit(i);

		if (!(live->needs.flags & NEED_ALTERING))
			continue;
		call.is_firing_again = fault.rules & bit;
		if (trigger_is_per_message(live) || !bit) {
			if (!(op->numbered & bit) &&
			    ticket_fires(take_ticket(live, op, length, peer, tag)))
				act(live, &call);
		} else if (fires_on_post(live, op, bit, &fault)) {
			act(live, &call);
			/* A multi-receive buffer is one post, and so fails once. */
			fault.error = fault.has_failed ? error : fault.error;
		}
	}
	pending_replace_fault(op, &fault);
}

void arrival_judge(struct pending_op *op, const struct fi_cq_tagged_entry *entry, size_t size,
		   const fi_addr_t *source)
{
	const struct rule_list *gates = &plans_of(op->endpoint->object)->of[op->op].gates;
	bool is_idle = !op->has_fault;

	for (uint32_t i = 0; is_idle && i < gates->count; i++) {
		const struct rule_chunk *state = gates->rules[i]->state;

		is_idle = !state || RELAXED_LOAD(&state->disarmed);
	}
	if (!is_idle && !(op->flags & SPARED_FLAGS))
		judge(op, entry, size, source, gates);
}
