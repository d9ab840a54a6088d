#include "actions/trigger.h"

#include "actions/random.h"
#include "base/clock.h"
#include "objects/peers.h"
#include "runtime/lock.h"
#include "runtime/stopwatch.h"

#define MAX_BATCH 1024

void trigger_init(struct live_rule *live, const struct rule *rule, struct needs needs)
{
	const bool only_observes = needs.observations && !(needs.flags & (NEED_TURN | NEED_HOOKS));
	const bool only_links = (needs.flags & NEED_LINK) && !rule->reorders &&
				__builtin_popcount(rule->actions) == 1;
	const uint32_t without_turn = only_links      ? GATE_OBSERVES | GATE_LINK
				      : only_observes ? GATE_OBSERVES
						      : 0;

	*live = (struct live_rule){
		.rule = rule,
		.needs = needs,
		.gate_checks = (rule->conditions & BY_FILTER ? GATE_FILTERS : 0) |
			       (rule->conditions & IF_ADDRESS ? GATE_ADDRESS : 0) |
			       (rule->conditions & BY_CLOCK ? GATE_WINDOW : 0) |
			       (rule_is_per_message(rule) ? GATE_PER_MESSAGE : 0) |
			       (rule->conditions & BY_NUMBER ? 0 : without_turn),
		.size_first = rule->size.first,
		.size_span = rule->size.last - rule->size.first,
		.peer_first = rule->peer.first,
		.peer_span = rule->peer.last - rule->peer.first,
		.tag = rule->tag,
		.tag_mask = rule->tag_mask,
		.first_tuning = rule->tuning,
		.starts_disarmed = !rule->armed,
	};
}

static bool passes_filters(const struct live_rule *live, const struct call *call)
{
	if (!(live->gate_checks & GATE_FILTERS))
		return true;
	return !filters_keep_out(live, op_infos[call->op].field_set, call->hot.bytes,
				 call->hot.peer, call->hot.tag) &&
	       (!(live->gate_checks & GATE_ADDRESS) ||
		(peers_rules_of_call(call) & live->rule->address_bit));
}

/* A rule that waits to be armed starts its clock at its first call after that. */
static uint64_t window_origin(struct live_rule *live, uint64_t now)
{
	const uint32_t switches = RELAXED_LOAD(&live->state->switched);
	uint64_t origin = 0;

	if (live->rule->armed)
		return RELAXED_LOAD(&this_process.first_fabric_ns);
	if (__atomic_exchange_n(&live->switches_seen, switches, __ATOMIC_RELAXED) != switches)
		RELAXED_STORE(&live->armed_ns, 0);
	return __atomic_compare_exchange_n(&live->armed_ns, &origin, now, false, __ATOMIC_RELAXED,
					   __ATOMIC_RELAXED)
		       ? now
		       : origin;
}

static bool in_window(struct live_rule *live)
{
	const struct rule *rule = live->rule;
	const uint64_t now = clock_monotonic(), origin = window_origin(live, now);
	const uint64_t elapsed = origin && now > origin ? now - origin : 0;

	if (elapsed >= rule->after_ns && elapsed - rule->after_ns < rule->for_ns)
		return true;
	if (elapsed >= rule->after_ns || rule->after_ns - elapsed > STOPWATCH_SOON_NS)
		RELAXED_STORE(&live->shut_until_ticks, stopwatch_ticks_soon());
	return false;
}

static bool is_spared(const struct live_rule *live, const struct call *call)
{
	return is_spared_by_faults(op_infos[call->op].traits, call_field(call, FIELD_count),
				   call_field(call, FIELD_post_flags)) &&
	       (live->needs.flags & NEED_FAULT);
}

/* How many ordinals from @ordinal on `when` passes over, at most MAX_BATCH. */
static uint64_t skipped_by_when(const struct rule *rule, uint64_t ordinal)
{
	uint64_t skipped;

	if (ordinal > rule->when.last)
		return MAX_BATCH;
	if (ordinal < rule->when.first)
		skipped = rule->when.first - ordinal;
	else
		skipped = (rule->when_step - (ordinal - rule->when.first) % rule->when_step) %
			  rule->when_step;
	return skipped < MAX_BATCH ? skipped : MAX_BATCH;
}

static uint64_t skipped_by_chance(struct live_rule *live, uint64_t ordinal)
{
	const struct rule *rule = live->rule;

	if (rule->probability >= 1)
		return 0;
	while (live->next_chance < ordinal)
		live->next_chance +=
			1 + random_gap(random_at(random_stream(rule), live->next_chance),
				       rule->probability);
	return live->next_chance - ordinal < MAX_BATCH ? live->next_chance - ordinal : MAX_BATCH;
}

static enum ticket take_spare(struct rule_chunk *state)
{
	if (trigger_take_spare(&state->spare_firing))
		return TICKET_FIRING_AGAIN;
	return trigger_take_spare(&state->spare_quiet) ? TICKET_QUIET : TICKET_NONE;
}

/* How many of the tickets that are issued next are quiet. The caller holds the lock. */
static uint64_t quiet_ahead(struct live_rule *live)
{
	const uint64_t ordinal = live->state->issued + 1;

	if (live->recalled)
		return live->recalled;
	if (live->state->issued_firing >= live->rule->times)
		return MAX_BATCH;
	return skipped_by_when(live->rule, ordinal) ?: skipped_by_chance(live, ordinal);
}

static enum ticket issue_by_number(struct live_rule *live)
{
	RESULTS_LOCKED();
	struct rule_chunk *state = live->state;
	const enum ticket spare = take_spare(state);
	uint64_t quiet;

	if (spare != TICKET_NONE)
		return spare;
	quiet = quiet_ahead(live);
	live->recalled = 0;
	if (!quiet)
		return trigger_issue_firing(state);
	RELAXED_ADD(&state->issued, quiet);
	RELAXED_ADD(&state->spare_quiet, quiet - 1);
	return TICKET_QUIET;
}

/* It must not start the clock of a rule that has just been armed. */
static bool may_be_in_window(struct live_rule *live)
{
	if (!(live->rule->conditions & BY_CLOCK))
		return true;
	return live->rule->armed || RELAXED_LOAD(&live->armed_ns) ? in_window(live)
								  : !live->rule->after_ns;
}

static bool is_armed(const struct live_rule *live)
{
	return live->state && !ACQUIRE(&live->state->disarmed);
}

bool trigger_is_open(struct live_rule *live)
{
	return is_armed(live) && (!(live->rule->conditions & BY_CLOCK) || in_window(live));
}

/* For what has passed the rule's filters. */
static enum ticket take(struct live_rule *live)
{
	enum ticket ticket;

	if (!trigger_is_open(live))
		return TICKET_NONE;
	ticket = take_spare(live->state);
	if (ticket != TICKET_NONE)
		return ticket;
	return (live->rule->conditions & BY_NUMBER) ? issue_by_number(live)
						    : trigger_issue_firing(live->state);
}

enum ticket trigger_take(struct live_rule *live, const struct call *call)
{
	const uint64_t flags = call->hot.post_flags;

	if (!passes_filters(live, call))
		return TICKET_NONE;
	if (!is_spared(live, call))
		return trigger_is_per_message(live) ? TICKET_NONE : take(live);
	if (escapes_faults(flags) && is_armed(live) && may_be_in_window(live))
		rule_note_miss(live, flags & FI_CLAIM ? MISS_CLAIMED : MISS_TRIGGERED);
	return TICKET_NONE;
}

enum ticket trigger_take_late(struct live_rule *live, enum op op, uint64_t bytes, uint64_t peer,
			      uint64_t tag)
{
	if (filters_keep_out(live, op_infos[op].field_set, bytes, peer, tag) ||
	    (peer == FI_ADDR_UNSPEC && (live->rule->conditions & IF_PEER)))
		return TICKET_NONE;
	return take(live);
}

bool trigger_may_fire_next(struct live_rule *live)
{
	const struct rule_chunk *state = live->state;

	if (!is_armed(live) || trigger_is_per_message(live) || !may_be_in_window(live))
		return false;
	if (RELAXED_LOAD(&state->spare_firing) || !(live->rule->conditions & BY_NUMBER))
		return true;
	if (RELAXED_LOAD(&state->spare_quiet))
		return false;
	RESULTS_LOCKED();

	return !quiet_ahead(live);
}

/* Another thread has issued a batch meanwhile, which the composed shim would use up first. */
static void recall_quiet(struct live_rule *live)
{
	RESULTS_LOCKED();
	const uint64_t count = __atomic_exchange_n(&live->state->spare_quiet, 0, __ATOMIC_RELAXED);

	live->recalled += count;
	RELAXED_ADD(&live->state->issued, -count);
}

void trigger_hand_back(struct live_rule *live, enum ticket ticket)
{
	if (ticket == TICKET_NONE || !live->state)
		return;
	RELAXED_ADD(ticket_fires(ticket) ? &live->state->spare_firing : &live->state->spare_quiet,
		    1);
	if (ticket_fires(ticket) && (live->rule->conditions & BY_NUMBER))
		recall_quiet(live);
}
