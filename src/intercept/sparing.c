#include "intercept/sparing.h"

#include "actions/trigger.h"
#include "pending/posting.h"
#include "results/writer.h"

static bool is_first_time(bool *said)
{
	return !__atomic_test_and_set(said, __ATOMIC_RELAXED);
}

bool sparing_is_needed(const struct live_rule *live, const struct call *call)
{
	static bool said_batch, said_sleeper;

	if ((live->needs.flags & NEED_WITHHOLDING) && (op_infos[call->op].traits & OP_POST) &&
	    here.open_batch == call->object) {
		if (is_first_time(&said_batch))
			writer_warn(
				"rule '%s' passed over a post that an FI_MORE had promised, and "
				"acts on the next",
				live->rule->name);
		return true;
	}
	if ((live->needs.flags & NEED_ALTERING) && !posting_prepare_fault(call)) {
		if (is_first_time(&said_sleeper))
			writer_warn(
				"rule '%s' passes over posts until a waiting thread returns, since "
				"provider '%s' has no way to wake it",
				live->rule->name, call->object->channel->provider);
		return true;
	}
	return false;
}

void sparing_follow_batch(struct call *call, const struct plan *plan)
{
	const struct rule_list *withholders = &plans_of(call->object)->withholders;

	here.open_batch = NULL;
	if (!plan->unbatches || !(call->hot.post_flags & FI_MORE))
		return;
	for (uint32_t i = 0; i < withholders->count; i++) {
		if (trigger_may_fire_next(withholders->rules[i])) {
			*arguments_post_flags(call->op, call->arguments) &= ~FI_MORE;
			return;
		}
	}
	here.open_batch = call->object;
}
