#include "fabric/memory/memory.h"

#include "actions/action.h"
#include "fabric/consumers.h"
#include "fabric/process.h"
#include "fabric/publish.h"
#include "fabric/shims.h"
#include "results/writer.h"
#include "runtime/lock.h"

/* An older one stays, since other threads may be using it. */
struct setup {
	const struct setup *older;
	uint32_t listeners;
	struct op_mask tracked;
	struct object stand_in;
};

static const struct setup *current;

/* Memory has no provider, so any `hook` rule that applies to the process will do. */
static uint32_t choose_listeners(uint32_t count)
{
	uint32_t allowed = process.confined ? 0 : UINT32_MAX, listeners = 0;

	for (size_t i = 0; process.matched && i < process.config.rule_count; i++) {
		if (process.applies[i] && rule_has(&process.config.rules[i], ACTION_HOOK))
			allowed |= consumers_of_rule(&process.config.rules[i], count);
	}
	for (uint32_t i = 0; i < count; i++)
		listeners |= (uint32_t)(consumers[i].hooks.on_mem_release != NULL) << i;
	return listeners & allowed;
}

static bool has_memory_rule(uint32_t actions_wanted)
{
	for (size_t i = 0; process.matched && i < process.config.rule_count; i++) {
		const struct rule *rule = &process.config.rules[i];

		if (process.applies[i] && (rule->actions & actions_wanted) &&
		    rule_names_memory(rule))
			return true;
	}
	return false;
}

static struct op_mask set_up(void)
{
	LOCKED();
	struct provider *none = provider_find("");
	struct setup *setup = none ? calloc(1, sizeof(*setup)) : NULL;
	struct op_mask wanted = { 0 };
	struct channel *channel;

	if (!setup) {
		complain_of_memory();
		return wanted;
	}
	channel = &none->channels[ENDPOINT_NONE];
	setup->older = current;
	setup->listeners = choose_listeners(none->consumer_count);
	setup->stand_in.channel = channel;
	setup->stand_in.real[TABLE_mem] = (void *const *)&releasing_ops;
	for (enum op op = FIRST_MEMORY_OP; op < OP_COUNT; op++) {
		if (setup->listeners || op_mask_has(&channel->shimmed, op))
			op_mask_add(&wanted, op);
	}
	for (size_t i = 0; channel->rule_ops && i < process.config.rule_count; i++) {
		if (rule_has(&process.config.rules[i], ACTION_TRACK))
			op_mask_add_all(&setup->tracked, &channel->rule_ops[i]);
	}
	RELEASE(&current, setup);
	return wanted;
}

struct op_mask memory_prepare(void)
{
	/* A program need never call libfabric, where plugins are otherwise loaded. */
	if (has_memory_rule(BIT(ACTION_HOOK)))
		consumers_load_plugins();
	if (!process_is_active() ||
	    !(consumer_count() || has_memory_rule(~(uint32_t)BIT(ACTION_IGNORE))))
		return (struct op_mask){ 0 };
	return set_up();
}

void *memory_begin(struct memory_frame *frame, enum op op, void *next, const void *caller)
{
	const struct setup *setup = ACQUIRE(&current);
	struct channel *channel;

	/* From a hook, from a signal handler, or round again through another patcher. */
	frame->has_begun = setup && !this_memory_call && process_is_active();
	if (!frame->has_begun)
		return next;
	frame->call = (struct memory_call){ next, caller, setup->listeners,
					    op_mask_has(&setup->tracked, op) };
	frame->outer = this_export;
	this_memory_call = &frame->call;
	this_export = (struct export){ &setup->stand_in, caller };
	channel = setup->stand_in.channel;
	if (op_mask_has(&channel->shimmed, op) && !lock_is_held() &&
	    (ACQUIRE(&channel->index) >= 0 || channel_use(channel)))
		return shim_general(op);
	return setup->stand_in.real[TABLE_mem][op_infos[op].slot];
}

void memory_end(const struct memory_frame *frame)
{
	if (!frame->has_begun)
		return;
	this_export = frame->outer;
	this_memory_call = NULL;
}
