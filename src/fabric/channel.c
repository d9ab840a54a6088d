#include "fabric/channel.h"

#include <stdlib.h>
#include <string.h>

#include "actions/action.h"
#include "fabric/consumers.h"
#include "fabric/process.h"
#include "results/writer.h"
#include "runtime/lock.h"

static struct provider *providers;

bool plan_has(const struct plan *plan, const struct live_rule *rule)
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

/* @is_selected: some action other than `ignore` and `hook` applies to @op. */
static bool compile_plan(struct channel *channel, enum op op, bool is_selected)
{
	const uint32_t count = channel->provider->consumer_count;
	const uint32_t hooking = consumers_hooking(op, count);
	struct plan *plan = &channel->plans[op];
	bool may_be_hidden = false;

	if (!process.confined)
		plan->hooks = plan->certain_hooks = hooking;
	for (size_t i = 0; (is_selected || hooking) && channel->rule_ops && i < rule_count(); i++) {
		const struct rule *rule = &process.config.rules[i];
		const bool is_certain = !rule->conditions && !may_be_hidden;
		uint32_t hooks = 0;

		if (!op_mask_has(&channel->rule_ops[i], op))
			continue;
		channel->provider->names_peers |=
			rule_observations(rule) & (OBSERVE_PEER | OBSERVE_TRACK);
		channel->provider->counts_by_peer |= rule->by_peer;
		if (rule_has(rule, ACTION_HOOK))
			hooks = hooking & consumers_of_rule(rule, count);
		plan->stalls |= rule_has(rule, ACTION_DELAY) && rule->via == VIA_CALL;
		plan->hooks |= hooks;
		plan->certain_hooks |= is_certain ? hooks : 0;
		may_be_hidden |= rule_has(rule, ACTION_IGNORE) && rule->conditions;
		if (rule->actions == BIT(ACTION_HOOK) ? is_certain || !hooks : rule_is_static(rule))
			continue;
		if (is_certain && rule_only_observes(rule))
			plan->observations |= rule_observations(rule);
		else if (!plan_append(plan, &process.rules[i]))
			return false;
	}
	if (plan->hooks) {
		plan->first_hook = consumer_hook(first_consumer(plan->hooks), op);
		plan->first_user = first_consumer(plan->hooks)->hooks.user;
	}
	return true;
}

static void choose_consumers(struct channel *channel)
{
	const uint32_t count = channel->provider->consumer_count;

	if (!process.confined)
		channel->consumers = (uint32_t)(BIT(count) - 1);
	for (size_t i = 0; i < rule_count(); i++) {
		const struct rule *rule = &process.config.rules[i];

		if (rule_has(rule, ACTION_HOOK) && !op_mask_is_empty(&channel->rule_ops[i]))
			channel->consumers |= consumers_of_rule(rule, count);
	}
}

static void compile_completions(struct channel *channel, const struct selection *selection)
{
	for_each_op(op) {
		channel->plans[op].follows = op_mask_has(&selection->followed, op);
		channel->plans[op].unbatches = op_mask_has(&selection->unbatched, op);
		channel->provider->follows |= channel->plans[op].follows;
		channel->followed_traits |= channel->plans[op].follows ? op_infos[op].traits : 0;
		if (!op_mask_has(&selection->altered, op))
			continue;
		channel->provider->alters = true;
		channel->altered_traits |= op_infos[op].traits;
		channel->fails_completions |= op_mask_has(&selection->by_action[ACTION_FAIL], op) ||
					      op_mask_has(&selection->by_action[ACTION_DROP], op);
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

static bool list_takers(struct channel *channel)
{
	for (size_t i = 0; i < rule_count(); i++) {
		if (rule_takes_posts_away(&process.config.rules[i]) &&
		    selects_posts(&channel->rule_ops[i]) &&
		    !plan_append(&channel->takers, &process.rules[i]))
			return false;
	}
	return true;
}

static bool compile_channel(struct provider *provider, enum endpoint_type type, const bool *applies)
{
	struct channel *channel = &provider->channels[type];
	struct selection selection = { 0 };

	channel->provider = provider;
	channel->type = type;
	channel->index = -1;
	if (rule_count()) {
		channel->rule_ops = calloc(rule_count(), sizeof(*channel->rule_ops));
		if (!channel->rule_ops)
			return false;
		selection_compile(&selection, channel->rule_ops, &process.config, applies,
				  provider->name, type);
	}
	provider->has_rules |= !op_mask_is_empty(&selection.selected) ||
			       !op_mask_is_empty(&selection.by_action[ACTION_HOOK]);
	for_each_op(op) {
		if (!compile_plan(channel, op, op_mask_has(&selection.selected, op)))
			return false;
		if (channel->plans[op].hooks)
			op_mask_add(&selection.selected, op);
	}
	channel->selects_small_objects = has_op_of_small_objects(&selection.selected);
	channel->shimmed = with_all_cq_reads(&selection.selected);
	op_mask_add_all(&channel->shimmed, &selection.shimmed);
	compile_completions(channel, &selection);
	choose_consumers(channel);
	provider->selected |= provider->has_rules || channel->consumers;
	return list_takers(channel);
}

static void provider_free(struct provider *provider)
{
	for (enum endpoint_type type = 0; provider && type < ENDPOINT_TYPE_COUNT; type++) {
		free(provider->channels[type].rule_ops);
		free(provider->channels[type].takers.rules);
		for_each_op(op)
			free(provider->channels[type].plans[op].rules);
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
		if (!provider->picks_domains || *provider->domain || rule_has(rule, ACTION_IGNORE))
			continue;
		provider->has_rules = true;
		provider->alters |= rule_alters_completions(rule);
	}
}

static struct provider *provider_create(const char *name, const char *domain, uint32_t consumers)
{
	struct provider *provider =
		calloc(1, sizeof(*provider) + strlen(name) + strlen(domain) + 2);
	bool *applies = calloc(rule_count() + 1, sizeof(*applies));
	bool whole = provider && applies;

	if (whole) {
		provider->domain = strcpy(stpcpy(provider->name, name) + 1, domain);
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

struct channel *channel_under(struct channel *parent, enum endpoint_type type, const char *domain)
{
	struct provider *provider = parent->provider;

	if (domain && provider->picks_domains && !*provider->domain)
		provider = find_or_create(provider->name, domain, provider->consumer_count)
				   ?: provider;
	/* Intel's mlx has only RDM endpoints, and leaves their type out of its fi_info. */
	if (type == ENDPOINT_NONE)
		type = strcmp(provider->name, "mlx") ? parent->type : ENDPOINT_RDM;
	return &provider->channels[type];
}

void channel_set_gates(struct channel *channel)
{
	/* A gate with no filter and no ticket leaves every call to the general shim. */
	static struct rule_chunk stateless;

	for_each_op(op) {
		struct plan *plan = &channel->plans[op];
		const struct live_rule *live = plan->rule_count ? plan->rules[0] : NULL;

		plan->gate =
			live && live->state ? gate_of(live) : (struct gate){ .state = &stateless };
	}
}

void channels_leave_parent(void)
{
	for (struct provider *provider = providers; provider; provider = provider->next) {
		for (enum endpoint_type type = 0; type < ENDPOINT_TYPE_COUNT; type++)
			channel_set_gates(&provider->channels[type]);
	}
}
