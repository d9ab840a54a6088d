#include "fabric/publish.h"

#include <string.h>

#include "actions/action.h"
#include "actions/thread.h"
#include "fabric/process.h"
#include "results/lock.h"
#include "results/writer.h"

static struct channel *used[MAX_CHANNELS];
static int32_t used_count;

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

/* A gate whose rule has no state finds no ticket here, and leaves the call to the general shim. */
static void point_at_file(struct channel *channel)
{
	static struct rule_chunk stateless;

	for_each_op(op) {
		struct plan *plan = &channel->plans[op];

		plan->latencies = NULL;
		plan->gate.state = plan->rule_count && plan->rules[0]->state ? plan->rules[0]->state
									     : &stateless;
	}
}

static void publish(struct channel *channel)
{
	const struct channel_chunk chunk = { .index = (uint32_t)channel->index };
	const char *const strings[] = { channel->provider->name,
					endpoint_type_name(channel->type) };

	writer_append_strings(CHUNK_CHANNEL, &chunk, sizeof(chunk), strings, ARRAY_SIZE(strings));
	memset(channel->tallies, 0, sizeof(channel->tallies));
	point_at_file(channel);
	for (uint32_t i = 0; i < process.config.rule_count; i++) {
		const struct live_rule *live = &process.rules[i];

		if (op_mask_is_empty(&channel->rule_ops[i]) || !live->state)
			continue;
		live->state->flags |= RULE_BOUND;
		if (rule_only_observes(live->rule))
			publish_coverage(channel, i);
		TRACE("rule %s matches provider '%s', endpoint type '%s'", live->rule->name,
		      strings[0], strings[1]);
	}
}

/* A provider is compiled again for each new consumer, but stands in the file once. */
static bool share_index(struct channel *channel)
{
	for (int32_t i = 0; i < used_count; i++) {
		if (used[i]->type == channel->type &&
		    !strcmp(used[i]->provider->name, channel->provider->name)) {
			point_at_file(channel);
			RELEASE(&channel->index, i);
			return true;
		}
	}
	return false;
}

bool channel_use(struct channel *channel)
{
	static bool said_full;
	RESULTS_LOCKED();

	if (!channel->provider->has_rules)
		return true;
	process_publish();
	if (channel->index >= 0 || share_index(channel))
		return true;
	if (used_count == MAX_CHANNELS) {
		complain_once(&said_full,
			      "more than %d providers and endpoint types are in use; "
			      "the rest are not intercepted",
			      MAX_CHANNELS);
		return false;
	}
	RELEASE(&channel->index, used_count);
	used[used_count] = channel;
	RELEASE(&used_count, used_count + 1); /* last, since another thread may fork */
	publish(channel);
	return true;
}

struct objects_chunk *channel_tally(const struct channel *channel, enum kind kind)
{
	RESULTS_LOCKED();
	const struct objects_chunk chunk = { .channel = (uint32_t)channel->index };
	const char *name = kind_infos[kind].name;
	struct objects_chunk **tally;

	if (channel->index < 0)
		return NULL;
	process_publish();
	tally = &used[channel->index]->tallies[kind];
	if (!*tally)
		*tally = writer_append_strings(CHUNK_OBJECTS, &chunk, sizeof(chunk), &name, 1);
	return *tally;
}

void channels_publish_again(void)
{
	for (int32_t i = 0; i < used_count; i++)
		publish(used[i]);
}
