#include "fabric/channel.h"

#include <stdlib.h>
#include <string.h>

#include "actions/action.h"
#include "actions/thread.h"
#include "fabric/process.h"
#include "results/lock.h"
#include "results/writer.h"

static struct provider *providers;
static struct channel *used[MAX_CHANNELS];
static int32_t used_count;

static bool only_counts(const struct rule *rule)
{
	return rule->actions == BIT(ACTION_COUNT) && !rule->conditions;
}

static bool plan_has(const struct plan *plan, const struct live_rule *rule)
{
	for (uint32_t i = 0; i < plan->rule_count; i++) {
		if (plan->rules[i] == rule)
			return true;
	}
	return false;
}

static bool plan_append(struct plan *plan, struct live_rule *rule)
{
	/* The array doubles whenever its length is a power of two. */
	if (!(plan->rule_count & (plan->rule_count - 1))) {
		const size_t capacity = plan->rule_count ? 2 * (size_t)plan->rule_count : 1;
		struct live_rule **rules = reallocarray(plan->rules, capacity, sizeof(void *));

		if (!rules)
			return false;
		plan->rules = rules;
	}
	plan->rules[plan->rule_count++] = rule;
	return true;
}

static bool compile_plan(struct channel *channel, enum op op)
{
	struct plan *plan = &channel->plans[op];
	bool may_be_hidden = false;

	for (size_t i = 0; i < process.config.rule_count; i++) {
		const struct rule *rule = &process.config.rules[i];

		if (!op_mask_has(&channel->rule_ops[i], op) || rule_always_ignores(rule))
			continue;
		may_be_hidden |= rule_has(rule, ACTION_IGNORE);
		if (only_counts(rule) && !may_be_hidden)
			plan->counts = true;
		else if (!plan_append(plan, &process.rules[i]))
			return false;
	}
	return true;
}

static bool compile_channel(struct provider *provider, enum endpoint_type type)
{
	struct channel *channel = &provider->channels[type];

	channel->provider = provider;
	channel->type = type;
	channel->index = -1;
	channel->rule_ops = calloc(process.config.rule_count, sizeof(*channel->rule_ops));
	if (!channel->rule_ops)
		return false;
	selection_compile(&channel->selection, channel->rule_ops, &process.config, process.applies,
			  provider->name, type);
	for_each_op(op) {
		const enum table table = op_infos[op].table;

		if (!op_mask_has(&channel->selection.selected, op))
			continue;
		if (!compile_plan(channel, op))
			return false;
		channel->selects_small_objects |= table == TABLE_fid || table == TABLE_av_set ||
						  table == TABLE_wait || table == TABLE_poll;
	}
	provider->selected |= !op_mask_is_empty(&channel->selection.selected);
	return true;
}

static void provider_free(struct provider *provider)
{
	for (enum endpoint_type type = 0; provider && type < ENDPOINT_TYPE_COUNT; type++) {
		free(provider->channels[type].rule_ops);
		for_each_op(op)
			free(provider->channels[type].plans[op].rules);
	}
	free(provider);
}

static struct provider *provider_create(const char *name)
{
	const size_t size = strlen(name) + 1;
	struct provider *provider = calloc(1, sizeof(*provider) + size);
	bool whole = provider;

	if (provider)
		memcpy(provider->name, name, size);
	for (enum endpoint_type type = 0; whole && type < ENDPOINT_TYPE_COUNT; type++)
		whole = compile_channel(provider, type);
	if (!whole) {
		provider_free(provider);
		complain_of_memory();
		return NULL;
	}
	provider->next = providers;
	providers = provider;
	return provider;
}

struct provider *provider_find(const char *name)
{
	KEEP_ERRNO();
	LOCKED();

	for (struct provider *provider = providers; provider; provider = provider->next) {
		if (!strcmp(provider->name, name))
			return provider;
	}
	return provider_create(name);
}

static void publish_coverage(const struct channel *channel, uint32_t rule)
{
	const struct coverage_chunk chunk = { .rule = rule, .channel = (uint32_t)channel->index };
	struct op_mask ops = channel->rule_ops[rule];

	for_each_op(op) {
		if (plan_has(&channel->plans[op], &process.rules[rule]))
			op_mask_remove(&ops, op);
	}
	writer_append(CHUNK_COVERAGE, &chunk, sizeof(chunk), &ops, sizeof(ops));
}

static void publish(struct channel *channel)
{
	const struct channel_chunk chunk = { .index = (uint32_t)channel->index };
	const char *const strings[] = { channel->provider->name,
					endpoint_type_name(channel->type) };

	writer_append_strings(CHUNK_CHANNEL, &chunk, sizeof(chunk), strings, ARRAY_SIZE(strings));
	memset(channel->tallies, 0, sizeof(channel->tallies));
	for (uint32_t i = 0; i < process.config.rule_count; i++) {
		const struct live_rule *live = &process.rules[i];

		if (op_mask_is_empty(&channel->rule_ops[i]) || !live->state)
			continue;
		live->state->flags |= RULE_BOUND;
		if (only_counts(live->rule))
			publish_coverage(channel, i);
		TRACE("rule %s matches provider '%s', endpoint type '%s'", live->rule->name,
		      strings[0], strings[1]);
	}
}

bool channel_use(struct channel *channel)
{
	static bool said_full;
	LOCKED();

	process_publish();
	if (channel->index >= 0)
		return true;
	if (used_count == MAX_CHANNELS) {
		complain_once(&said_full,
			      "more than %d providers and endpoint types are in use; "
			      "the rest are not intercepted",
			      MAX_CHANNELS);
		return false;
	}
	RELEASE(&channel->index, used_count);
	used[used_count++] = channel;
	publish(channel);
	return true;
}

struct objects_chunk *channel_tally(struct channel *channel, enum kind kind)
{
	LOCKED();
	const struct objects_chunk chunk = { .channel = (uint32_t)channel->index };
	const char *name = kind_infos[kind].name;

	process_publish();
	if (!channel->tallies[kind])
		channel->tallies[kind] =
			writer_append_strings(CHUNK_OBJECTS, &chunk, sizeof(chunk), &name, 1);
	return channel->tallies[kind];
}

void channels_publish_again(void)
{
	for (int32_t i = 0; i < used_count; i++)
		publish(used[i]);
}
