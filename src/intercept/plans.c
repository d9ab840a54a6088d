#include "intercept/plans.h"

#include <stdlib.h>
#include <string.h>

#include "actions/list.h"
#include "actions/trigger.h"
#include "intercept/applied.h"
#include "intercept/consumers.h"
#include "results/writer.h"
#include "rules/match.h"
#include "runtime/lock.h"

static struct provider *providers;

bool plan_has(const struct plan *plan, const struct live_rule *rule)
{
	for (uint32_t i = 0; i < plan->gates.count; i++) {
		if (plan->gates.rules[i] == rule)
			return true;
	}
	return false;
}

static bool append(struct rule_list *list, struct live_rule *rule)
{
	/* The array doubles whenever its length is a power of two. */
	if (!(list->count & (list->count - 1))) {
		const size_t capacity = list->count ? 2 * (size_t)list->count : 1;
		struct live_rule **rules = reallocarray(list->rules, capacity, sizeof(void *));

		if (!rules)
			return false;
		list->rules = rules;
	}
	list->rules[list->count++] = rule;
	return true;
}

static uint32_t consumers_hooking(enum op op, uint32_t count)
{
	uint32_t set = 0;

	for (uint32_t i = 0; i < count; i++)
		set |= (uint32_t)(consumer_hook(&consumers[i], op) != NULL) << i;
	return set;
}

static size_t rule_count(void)
{
	return process.matched ? process.config.rule_count : 0;
}

/* Adds a rule that selects the plan's op. @hooks are the consumers that it lets see a call. */
static bool add_rule(struct plan *plan, struct live_rule *live, uint32_t hooks, bool is_certain)
{
	const uint32_t needs = live->needs.flags;

	plan->stalls |= (needs & NEED_STALLING) != 0;
	plan->is_tracked |= is_certain && (live->needs.observations & OBSERVE_PENDING);
	plan->is_recorded |= is_certain && (needs & NEED_RING);
	plan->upsets_order |=
		live->rule->reorders || ((needs & NEED_ALTERING) && (needs & NEED_WITHHOLDING));
	plan->hooks |= hooks;
	plan->certain_hooks |= is_certain ? hooks : 0;
	/* A `hook` rule needs a gate only to keep some calls from its consumers. */
	if (needs == NEED_HOOKS ? is_certain || !hooks : rule_is_static(live->rule))
		return true;
	if (is_certain && rule_only_observes(live->rule)) {
		plan->observations |= live->needs.observations & plan->of_use;
		return true;
	}
	plan->always_acts |= is_certain && !(live->gate_checks & GATE_LINK);
	return append(&plan->gates, live);
}

/* @is_selected: some rule needs a shim for @op. */
static bool compile_plan(struct channel_plans *plans, enum op op, bool is_selected)
{
	const uint32_t count = plans->provider->consumer_count;
	const uint32_t hooking = consumers_hooking(op, count);
	struct plan *plan = &plans->of[op];
	bool may_be_hidden = false;

	plan->of_use = observations_of_use(op);
	if (!process.confined)
		plan->hooks = plan->certain_hooks = hooking;
	for (size_t i = 0; (is_selected || hooking) && plans->rule_ops && i < rule_count(); i++) {
		struct live_rule *live = &process.rules[i];
		const uint32_t needs = live->needs.flags;

		if (!op_mask_has(&plans->rule_ops[i], op))
			continue;
		plans->provider->needs |= needs;
		plan->checks |= needs & NEED_CHECKS ? live->rule->checks : 0;
		plans->channel.checks |= plan->checks;
		if (!add_rule(plan, live,
			      needs & NEED_HOOKS ? hooking & consumers_of_rule(live->rule, count)
						 : 0,
			      !live->rule->conditions && !may_be_hidden))
			return false;
		may_be_hidden |= (needs & NEED_HIDING) && live->rule->conditions;
	}
	if (plan->hooks) {
		plan->first_hook = consumer_hook(first_consumer(plan->hooks), op);
		plan->first_user = first_consumer(plan->hooks)->hooks.user;
	}
	return true;
}

static void choose_consumers(struct channel_plans *plans)
{
	const uint32_t count = plans->provider->consumer_count;

	if (!process.confined)
		plans->consumers = (uint32_t)(BIT(count) - 1);
	for (size_t i = 0; i < rule_count(); i++) {
		if ((process.rules[i].needs.flags & NEED_HOOKS) &&
		    !op_mask_is_empty(&plans->rule_ops[i]))
			plans->consumers |= consumers_of_rule(process.rules[i].rule, count);
	}
}

static bool observes_more_than_count(const struct plan *plan)
{
	uint32_t observations = plan->observations;

	for (uint32_t i = 0; i < plan->gates.count; i++)
		observations |= plan->gates.rules[i]->needs.observations & plan->of_use;
	return observations & ~OBSERVE_COUNT;
}

static void compile_completions(struct channel_plans *plans, const struct selection *selection)
{
	struct channel *channel = &plans->channel;

	for_each_op(op) {
		plans->of[op].follows = op_mask_has(&selection->followed, op);
		plans->of[op].is_plain =
			!plans->of[op].follows && !observes_more_than_count(&plans->of[op]);
		plans->of[op].unbatches = op_mask_has(&selection->unbatched, op);
		channel->followed_traits |= plans->of[op].follows ? op_infos[op].traits : 0;
		if (!op_mask_has(&selection->altered, op))
			continue;
		channel->altered_traits |= op_infos[op].traits;
		channel->fails_completions |= op_mask_has(&selection->withheld, op);
	}
}

static bool selects_posts(const struct op_mask *ops)
{
	for_each_op(op) {
		if ((op_infos[op].traits & OP_POST) && op_mask_has(ops, op))
			return true;
	}
	return false;
}

static bool list_withholders(struct channel_plans *plans)
{
	for (size_t i = 0; i < rule_count(); i++) {
		if ((process.rules[i].needs.flags & NEED_WITHHOLDING) &&
		    selects_posts(&plans->rule_ops[i]) &&
		    !append(&plans->withholders, &process.rules[i]))
			return false;
	}
	return true;
}

/* A consumer's hook may change a message, or send one of its own. */
static bool shows_all_messages(const struct channel_plans *plans)
{
	for_each_op(op) {
		const struct plan *plan = &plans->of[op];
		const bool is_message = op_infos[op].traits & (OP_SEND | OP_RECV);
		const bool is_read = (op_infos[op].traits & OP_CQ_READ) || op == OP_cq_readerr;

		if ((is_message || is_read) && (!plan->is_recorded || plan->hooks))
			return false;
		if (is_message && (!plan->is_tracked || plan->upsets_order))
			return false;
	}
	return true;
}

static bool compile_channel(struct provider *provider, enum endpoint_type type, const bool *applies)
{
	struct channel_plans *plans = &provider->channels[type];
	struct selection selection = { 0 };

	plans->provider = provider;
	plans->channel = (struct channel){ .provider = provider->name, .type = type, .index = -1 };
	if (rule_count()) {
		plans->rule_ops = calloc(rule_count(), sizeof(*plans->rule_ops));
		if (!plans->rule_ops)
			return false;
		selection_compile(&selection, plans->rule_ops, &process.config, applies,
				  provider->name, type);
	}
	provider->has_rules |=
		!op_mask_is_empty(&selection.selected) || !op_mask_is_empty(&selection.hookable);
	for_each_op(op) {
		if (!compile_plan(plans, op, op_mask_has(&selection.selected, op)))
			return false;
		if (plans->of[op].hooks)
			op_mask_add(&selection.selected, op);
	}
	plans->selects_small_objects = has_op_of_small_objects(&selection.selected);
	plans->shimmed = with_all_cq_reads(&selection.selected);
	op_mask_add_all(&plans->shimmed, &selection.shimmed);
	compile_completions(plans, &selection);
	plans->channel.shows_all_messages = shows_all_messages(plans);
	choose_consumers(plans);
	provider->selected |= provider->has_rules || plans->consumers;
	return list_withholders(plans);
}

/*
 * A link follows transmits only while it is busy, but must know where they complete. A copy must
 * know which regions are on a device. Links and checks must see every call.
 */
static void add_shims_for(struct channel_plans *plans, uint32_t needs)
{
	struct channel *channel = &plans->channel;

	channel->is_linked = needs & NEED_LINK;
	channel->is_validated = needs & NEED_CHECKS;
	if (channel->is_linked) {
		channel->followed_traits |= OP_TRANSMIT;
		channel->altered_traits |= OP_TRANSMIT;
		channel->fails_completions = true;
	}
	for (enum op op = 0; op < FIRST_MEMORY_OP; op++) {
		if (needs & (NEED_LINK | NEED_CHECKS)
			    ? op_infos[op].table != TABLE_exported
			    : (needs & NEED_COPIES) && op == OP_mr_regattr)
			op_mask_add(&plans->shimmed, op);
	}
}

/* A domain or an AV may serve endpoints of another type than its own. */
static void share_among_types(struct provider *provider)
{
	bool follows_posts = false;

	for (enum endpoint_type type = 0; type < ENDPOINT_TYPE_COUNT; type++) {
		add_shims_for(&provider->channels[type], provider->needs);
		follows_posts |= provider->channels[type].channel.followed_traits != 0;
	}
	for (enum endpoint_type type = 0; type < ENDPOINT_TYPE_COUNT; type++) {
		struct channel *channel = &provider->channels[type].channel;

		channel->follows_posts = follows_posts;
		channel->watches_counters = provider->needs & NEED_COUNTERS;
		channel->names_peers = provider->needs & NEED_PEER_NAMES;
		channel->asks_for_names = provider->needs & NEED_ASKED_NAMES;
	}
}

static void provider_free(struct provider *provider)
{
	for (enum endpoint_type type = 0; provider && type < ENDPOINT_TYPE_COUNT; type++) {
		free(provider->channels[type].rule_ops);
		free(provider->channels[type].withholders.rules);
		for_each_op(op)
			free(provider->channels[type].of[op].gates.rules);
	}
	free(provider);
}

/* A fabric serves domains that are not known yet, so it must be ready for their rules. */
static void choose_rules(struct provider *provider, bool *applies)
{
	for (size_t i = 0; i < rule_count(); i++) {
		const struct rule *rule = &process.config.rules[i];

		applies[i] = process.applies[i] && !rule_rejects_domain(rule, provider->domain);
		if (!process.applies[i] || rule_rejects_provider(rule, provider->name))
			continue;
		provider->picks_domains |= rule_selector_text(rule, "domain") != NULL;
		if (!provider->picks_domains || *provider->domain ||
		    rule_has_need(rule, NEED_HIDING))
			continue;
		provider->has_rules = true;
		provider->needs |= rule_needs(rule).flags & (NEED_ALTERING | NEED_LINK);
	}
}

static struct provider *provider_create(const char *name, const char *domain, uint32_t consumers)
{
	struct provider *provider =
		calloc(1, sizeof(*provider) + strlen(name) + strlen(domain) + 2);
	bool *applies = calloc(rule_count() + 1, sizeof(*applies));
	bool whole = provider && applies;

	if (whole) {
		provider->domain =
			memcpy(stpcpy(provider->name, name) + 1, domain, strlen(domain) + 1);
		provider->consumer_count = consumers;
		choose_rules(provider, applies);
	}
	for (enum endpoint_type type = 0; whole && type < ENDPOINT_TYPE_COUNT; type++)
		whole = compile_channel(provider, type, applies);
	free(applies);
	if (!whole) {
		provider_free(provider);
		complain_of_memory();
		return NULL;
	}
	share_among_types(provider);
	provider->next = providers;
	providers = provider;
	return provider;
}

static struct provider *find_or_create(const char *name, const char *domain, uint32_t consumers)
{
	KEEP_ERRNO();
	LOCKED();

	for (struct provider *provider = providers; provider; provider = provider->next) {
		if (provider->consumer_count == consumers && !strcmp(provider->name, name) &&
		    !strcmp(provider->domain, domain))
			return provider;
	}
	return provider_create(name, domain, consumers);
}

struct provider *provider_find(const char *name)
{
	return find_or_create(name, "", consumer_count());
}

struct channel_plans *plans_under(struct channel_plans *parent, enum endpoint_type type,
				  const char *domain)
{
	struct provider *provider = parent->provider;

	if (domain && provider->picks_domains && !*provider->domain)
		provider = find_or_create(provider->name, domain, provider->consumer_count)
				   ?: provider;
	/* Intel's mlx has only RDM endpoints, and leaves their type out of its fi_info. */
	if (type == ENDPOINT_NONE)
		type = strcmp(provider->name, "mlx") ? parent->channel.type : ENDPOINT_RDM;
	return &provider->channels[type];
}
