/* How the composed shim passes a plan's rules by, as long as none of them has its turn. */
#ifndef LFI_INTERCEPT_GATES_H
#define LFI_INTERCEPT_GATES_H

#include "actions/trigger.h"
#include "intercept/plans.h"

/* What the filters and the faults look at. The first two are constants of the op. */
struct gate_view {
	uint32_t traits;
	uint64_t fields;
	uint64_t bytes, peer, tag, count, post_flags;
};

struct passage {
	uint32_t observations;
	uint32_t tickets; /* BIT(number of the gate), for each that has given one */
};

/* For a call that ends in -FI_EAGAIN, or that goes to the general shim after all. */
static __attribute__((noinline, unused)) void gates_hand_back(const struct plan *plan,
							      uint32_t tickets)
{
	for (; tickets; tickets &= tickets - 1) {
		struct live_rule *live = plan->gates.rules[__builtin_ctz(tickets)];

		trigger_hand_back(live,
				  live->gate_checks & GATE_OBSERVES ? TICKET_FIRING : TICKET_QUIET);
	}
}

/* False if some rule may have its turn, which only the general shim can give it. */
static ALWAYS_INLINE bool gates_pass(const struct plan *plan, struct gate_view call,
				     struct passage *passage)
{
	for (uint32_t i = 0; i < plan->gates.count; i++) {
		const struct live_rule *live = plan->gates.rules[i];
		struct rule_chunk *state = live->state;

		if (unlikely(!state)) /* as in a forked child, until it has its own result file */
			return false;
		if (RELAXED_LOAD(&state->disarmed))
			continue;
		if (unlikely(live->gate_checks)) {
			if (filters_keep_out(live, call.fields, call.bytes, call.peer, call.tag))
				continue;
			/* A search for the peer here would cost every rule a larger frame. */
			if (live->gate_checks & (GATE_WINDOW | GATE_ADDRESS)) {
				if (arch_ticks() < RELAXED_LOAD(&live->shut_until_ticks))
					continue;
				return false;
			}
			if (trigger_is_per_message(live) && !escapes_faults(call.post_flags))
				continue;
			if (live->gate_checks & GATE_OBSERVES) {
				if ((live->gate_checks & GATE_LINK) &&
				    !tuning_is_perfect(&state->tuning))
					return false;
				trigger_issue_firing(state);
				passage->observations |= live->needs.observations & plan->of_use;
				passage->tickets |= UINT32_C(1) << i;
				continue;
			}
		}
		if (unlikely(is_spared_by_faults(call.traits, call.count, call.post_flags)) &&
		    (live->needs.flags & NEED_FAULT)) {
			if (escapes_faults(call.post_flags))
				return false;
			continue;
		}
		if (unlikely(!trigger_take_spare(&state->spare_quiet)))
			return false;
		passage->tickets |= UINT32_C(1) << i;
	}
	passage->observations |= plan->observations;
	return true;
}

#endif
