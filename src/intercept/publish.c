#include "intercept/publish.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "actions/list.h"
#include "base/heap.h"
#include "base/launchers.h"
#include "base/text.h"
#include "intercept/applied.h"
#include "intercept/lineage.h"
#include "intercept/origin.h"
#include "output/summary.h"
#include "results/store.h"
#include "results/writer.h"
#include "rules/keys.h"
#include "rules/match.h"
#include "runtime/facts.h"
#include "runtime/lock.h"
#include "runtime/proc.h"
#include "runtime/spare_stack.h"

#define CMDLINE_KEPT_BYTES 1024

static struct channel_plans *used[MAX_CHANNELS];
static int32_t used_count;
static bool published, was_published;

static void publish_coverage(const struct channel_plans *plans, uint32_t rule)
{
	const struct coverage_chunk chunk = { .rule = rule,
					      .channel = (uint32_t)plans->channel.index };
	struct op_mask ops = plans->rule_ops[rule];

	for_each_op(op) {
		if (plan_has(&plans->of[op], &process.rules[rule]))
			op_mask_remove(&ops, op);
	}
	writer_append(CHUNK_COVERAGE, &chunk, sizeof(chunk), &ops, sizeof(ops));
}

static uint32_t tracked_receives(const struct channel_plans *plans)
{
	uint32_t kinds = BIT(MESSAGE_KIND_COUNT) - 1;

	for_each_op(op) {
		if ((op_infos[op].traits & OP_RECV) && !plans->of[op].is_tracked)
			kinds &= ~BIT(op_infos[op].family == FAMILY_tagged);
	}
	return kinds;
}

static void publish_channel(void *data)
{
	struct channel_plans *plans = data;
	const struct channel_chunk chunk = { .index = (uint32_t)plans->channel.index,
					     .tracked_receives = tracked_receives(plans) };
	const char *const strings[] = { plans->provider->name,
					endpoint_type_name(plans->channel.type) };

	writer_append_strings(CHUNK_CHANNEL, &chunk, sizeof(chunk), strings, ARRAY_SIZE(strings));
	memset(plans->tallies, 0, sizeof(plans->tallies));
	for (uint32_t i = 0; i < process.config.rule_count; i++) {
		const struct live_rule *live = &process.rules[i];

		if (op_mask_is_empty(&plans->rule_ops[i]) || !live->state)
			continue;
		if (*plans->provider->domain || !rule_selector_text(live->rule, "domain"))
			live->state->flags |= RULE_BOUND;
		if (rule_only_observes(live->rule))
			publish_coverage(plans, i);
		TRACE("rule %s matches provider '%s', endpoint type '%s'", live->rule->name,
		      strings[0], strings[1]);
	}
}

static void publish_rule(size_t index)
{
	const struct rule *rule = &process.config.rules[index];
	const struct rule_chunk chunk = {
		.index = rule->index,
		.flags = (process.applies[index] ? RULE_APPLIES : 0) |
			 (rule_selector_text(rule, "provider") ? RULE_PICKS_PROVIDER : 0) |
			 (rule_selector_text(rule, "domain") ? RULE_PICKS_DOMAIN : 0) |
			 (rule->address_bit ? RULE_PICKS_ADDRESS : 0) |
			 (rule_is_per_message(rule) ? RULE_PER_MESSAGE : 0) |
			 (rule_has_need(rule, NEED_TIME) ? RULE_DELAYS : 0) |
			 (rule_has_need(rule, NEED_LINK) ? RULE_LINKS : 0) |
			 (rule_names_only_memory(rule) ? RULE_ONLY_MEMORY : 0) |
			 (rule_is_static(rule) ? RULE_UNCOUNTED : 0) |
			 (rule_is_static(rule) || rule_only_observes(rule) ? 0 : RULE_SWITCHABLE),
		.disarmed = process.rules[index].starts_disarmed,
		.tuning = process.rules[index].first_tuning,
	};
	char buffer[128];
	struct text names = TEXT_IN(buffer);
	const char *const strings[] = { rule->name, rule->place, buffer,
					process.applies[index] ? rule->keys : "" };

	text_add_actions(&names, rule->actions);
	text_string(&names);
	process.rules[index].state = writer_append_strings(CHUNK_RULE, &chunk, sizeof(chunk),
							   strings, ARRAY_SIZE(strings));
}

static void make_file(void *unused)
{
	char cmdline[CMDLINE_KEPT_BYTES];
	const struct writer_process description = { process.output_folder,
						    program_invocation_short_name,
						    this_process.host,
						    cmdline,
						    this_process.rank,
						    job_size_from_environment(),
						    config_picks_ranks(&process.config,
								       process.applies) };

	(void)unused;
	published = was_published = true;
	proc_read_cmdline(cmdline, sizeof(cmdline));
	origin_announce();
	writer_open(&description);
	lineage_publish();
	for (size_t i = 0; i < process.config.rule_count; i++)
		publish_rule(i);
	for_each_action(action, process.actions)
	{
		if (action->publish)
			action->publish();
	}
	/* After a fork, the channels in use go into the new file under their old numbers. */
	for (int32_t i = 0; i < used_count; i++)
		publish_channel(used[i]);
	if (store_path())
		TRACE("results go to %s", store_path());
}

void publish_process(void)
{
	RESULTS_LOCKED();

	if (!published)
		on_spare_stack(make_file, NULL);
}

void publish_if_forked(void)
{
	RESULTS_LOCKED();

	if (was_published)
		publish_process();
}

void publish_leave_parent(void)
{
	published = false;
	store_leave_parent();
}

static void finish_file(void *summary)
{
	store_finish();
	store_mark_exited();
	if (!process.config.settings.summary || !store_path())
		return;
	heap_avoid_malloc();
	*(char **)summary = summary_of(store_read, NULL);
}

/*
 * The file stays mapped: later destructors may still call libfabric, and are counted. The caller
 * may be a signal handler that has interrupted anything, so nothing here calls malloc().
 */
void publish_exit(void)
{
	KEEP_ERRNO();
	char *summary = NULL;

	/* A child made without fork()'s handlers still has its parent's file. */
	if (!process.matched || !published || this_process.pid != getpid())
		return;
	if (lock_results_is_stuck()) {
		store_mark_exited();
		return;
	}
	threads_flush();
	for_each_action(action, process.actions)
	{
		if (action->finish)
			action->finish();
	}
	on_spare_stack(finish_file, (void *)&summary);
	if (summary)
		say_bytes(summary, strlen(summary));
}

static bool is_of_same_type(const struct channel_plans *a, const struct channel_plans *b)
{
	return a->channel.type == b->channel.type && !strcmp(a->provider->name, b->provider->name);
}

/* A provider is compiled again for each new consumer, but stands in the file once. */
static bool share_index(struct channel_plans *plans)
{
	for (int32_t i = 0; i < used_count; i++) {
		if (is_of_same_type(used[i], plans) &&
		    !strcmp(used[i]->provider->domain, plans->provider->domain)) {
			RELEASE(&plans->channel.index, i);
			return true;
		}
	}
	return false;
}

bool channel_use(struct channel_plans *plans)
{
	static bool said_full;
	RESULTS_LOCKED();

	if (!plans->provider->has_rules)
		return true;
	publish_process();
	if (plans->channel.index >= 0 || share_index(plans))
		return true;
	if (used_count == MAX_CHANNELS) {
		complain_once(&said_full,
			      "more than %d providers and endpoint types are in use; "
			      "the rest are not intercepted",
			      MAX_CHANNELS);
		return false;
	}
	RELEASE(&plans->channel.index, used_count);
	used[used_count] = plans;
	RELEASE(&used_count, used_count + 1); /* last, since another thread may fork */
	on_spare_stack(publish_channel, plans);
	return true;
}

struct objects_chunk *channel_tally(const struct channel_plans *plans, enum object_kind kind)
{
	RESULTS_LOCKED();
	const struct objects_chunk chunk = { .channel = (uint32_t)plans->channel.index };
	const char *name = kind_infos[kind].name;
	struct objects_chunk **tally;
	size_t first = 0;

	if (plans->channel.index < 0)
		return NULL;
	publish_process();
	/* The domains of one provider and endpoint type share their tallies. */
	while (!is_of_same_type(used[first], plans))
		first++;
	tally = &used[first]->tallies[kind];
	if (!*tally)
		*tally = writer_append_strings(CHUNK_OBJECTS, &chunk, sizeof(chunk), &name, 1);
	return *tally;
}
