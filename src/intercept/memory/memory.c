#include "intercept/memory/memory.h"

#include "actions/list.h"
#include "intercept/applied.h"
#include "intercept/consumers.h"
#include "intercept/dispatch.h"
#include "intercept/memory/release.h"
#include "intercept/publish.h"
#include "results/writer.h"
#include "runtime/lock.h"

static struct memory_setup *current;

/* Memory has no provider, so any `hook` rule that applies to the process will do. */
static uint32_t choose_listeners(uint32_t count)
{
	uint32_t allowed = process.confined ? 0 : UINT32_MAX, listeners = 0;

	for (size_t i = 0; process.matched && i < process.config.rule_count; i++) {
		if (process.applies[i] && (process.rules[i].needs.flags & NEED_HOOKS))
			allowed |= consumers_of_rule(&process.config.rules[i], count);
	}
	for (uint32_t i = 0; i < count; i++)
		listeners |= (uint32_t)(consumers[i].hooks.on_mem_release != NULL) << i;
	return listeners & allowed;
}

static bool has_memory_rule(uint32_t needs)
{
	for (size_t i = 0; process.matched && i < process.config.rule_count; i++) {
		const struct rule *rule = &process.config.rules[i];

		if (process.applies[i] && rule_has_need(rule, needs) && rule_names_memory(rule))
			return true;
	}
	return false;
}

static struct op_mask set_up(void)
{
	LOCKED();
	struct provider *none = provider_find("");
	struct memory_setup *setup = none ? calloc(1, sizeof(*setup)) : NULL;
	struct op_mask wanted = { 0 };
	struct channel_plans *plans;

	if (!setup) {
		complain_of_memory();
		return wanted;
	}
	plans = &none->channels[ENDPOINT_NONE];
	setup->older = current;
	setup->listeners = choose_listeners(none->consumer_count);
	setup->stand_in.channel = &plans->channel;
	for (enum op op = FIRST_MEMORY_OP; op < OP_COUNT; op++) {
		if (setup->listeners || op_mask_has(&plans->shimmed, op))
			op_mask_add(&wanted, op);
	}
	for (size_t i = 0; plans->rule_ops && i < process.config.rule_count; i++) {
		if (process.rules[i].needs.flags & NEED_UNMAPS)
			op_mask_add_all(&setup->tracked, &plans->rule_ops[i]);
	}
	RELEASE(&current, setup);
	return wanted;
}

struct op_mask memory_prepare(void)
{
	/* A program need never call libfabric, where plugins are otherwise loaded. */
	if (has_memory_rule(NEED_HOOKS))
		consumers_load_plugins();
	if (!process_is_active() || !(consumer_count() || has_memory_rule(NEED_SHIMS | NEED_HOOKS)))
		return (struct op_mask){ 0 };
	return set_up();
}

/* For a call that no rule sees. It is not inlined, since the stack may be a small one. */
static __attribute__((noinline)) int64_t release_unseen(enum op op, union arguments *arguments,
							struct memory_setup *setup, void *next,
							const void *caller)
{
	return release_memory(&(struct call){ .op = op,
					      .object = &setup->stand_in,
					      .caller = caller,
					      .arguments = arguments,
					      .function = next });
}

int64_t memory_call(enum op op, union arguments *arguments, void *next, const void *caller)
{
	static THREAD_LOCAL bool is_in_one;
	struct memory_setup *setup = ACQUIRE(&current);
	struct channel_plans *plans;
	int64_t result;

	/* From a hook, from a signal handler, or round again through another patcher. */
	if (!setup || is_in_one || !process_is_active())
		return arguments_pass(op, arguments, next);
	is_in_one = true;
	plans = plans_of(&setup->stand_in);
	if (op_mask_has(&plans->shimmed, op) && !lock_is_held() &&
	    (ACQUIRE(&plans->channel.index) >= 0 || channel_use(plans)))
		result = dispatch(op, arguments, &setup->stand_in, next, caller);
	else
		result = release_unseen(op, arguments, setup, next, caller);
	is_in_one = false;
	return result;
}
