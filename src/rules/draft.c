#include "rules/draft.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>

#include "actions/list.h"
#include "actions/validate/checks.h"
#include "rules/keys.h"
#include "rules/match.h"
#include "rules/op_names.h"
#include "rules/selectors.h"
#include "rules/settings.h"

#define ACTIONS_TEXT_SIZE 128

static const struct rule defaults = {
	.actions = DEFAULT_ACTIONS,
	.size = { 0, UINT64_MAX },
	.peer = { 0, UINT64_MAX },
	.when = { 1, UINT64_MAX },
	.when_step = 1,
	.probability = 1,
	.seed = 1,
	.times = UINT64_MAX,
	.for_ns = UINT64_MAX,
	.armed = true,
	.error = EIO,
	.completes = true,
	.offset = SEEDED_OFFSET,
	.signal = SIGKILL,
	.has_thread = true,
	.checks = ALL_CHECKS,
	.via = VIA_CALL,
};

/* FILE:LINE, and then .N for all but the first rule of a line. */
static char *new_place(struct load *load, uint32_t number_on_line)
{
	const size_t capacity = strlen(load->file) + sizeof(":4294967295.4294967295");
	char *place = load_check_memory(load, malloc(capacity + 1));
	struct text text = { .start = place, .capacity = capacity };

	if (!place)
		return NULL;
	text_add(&text, load->file);
	text_add(&text, ":");
	text_add_decimal(&text, load->line);
	if (number_on_line > 1) {
		text_add(&text, ".");
		text_add_decimal(&text, number_on_line);
	}
	text_string(&text);
	return place;
}

static bool make_room(struct load *load)
{
	struct config *config = load->config;

	if (config->rule_count == MAX_RULES) {
		load_error(load, "more rules than the limit of %d", MAX_RULES);
		load_hint(load, "one rule can list several programs, providers and ops");
		load->stopped = true;
	} else if (config->rule_count == load->rule_capacity) {
		const size_t capacity = load->rule_capacity ? 2 * load->rule_capacity : 8;
		struct rule *rules = realloc(config->rules, capacity * sizeof(*rules));

		if (!rules)
			return load_check_memory(load, NULL);
		config->rules = rules;
		load->rule_capacity = capacity;
	}
	return !load->stopped;
}

bool draft_begin(struct load *load)
{
	struct config *config = load->config;
	struct draft *draft = &load->draft;

	if (load->stopped || !make_room(load))
		return false;
	struct rule *rule = &config->rules[config->rule_count];

	*rule = defaults;
	rule->index = (uint32_t)config->rule_count++;
	rule->place = new_place(load, 1);
	rule->selectors = load_check_memory(load, calloc(1, sizeof(*rule->selectors)));
	if (!rule->place || !rule->selectors)
		return false;
	rule->selectors->line = load->line;
	draft->rule = rule;
	draft->rules_on_line = draft->line == load->line ? draft->rules_on_line + 1 : 1;
	draft->line = load->line;
	draft->is_one_line = false;
	draft->errors_before = config->error_count;
	draft->given = 0;
	draft->keys_text = TEXT_IN(draft->keys);
	return true;
}

static bool is_flawed(const struct load *load)
{
	return load->config->error_count != load->draft.errors_before;
}

static const char *actions_text(char (*buffer)[ACTIONS_TEXT_SIZE], uint32_t action_set)
{
	struct text text = TEXT_IN(*buffer);

	text_add_actions(&text, action_set);
	return text_string(&text);
}

static void report_unknown_key(struct load *load, struct span name)
{
	struct suggestion nearest = { .word = name };
	char buffer[ACTIONS_TEXT_SIZE];
	bool kept;

	if (load->draft.is_one_line && !is_flawed(load))
		kept = load_error(load, "%s has no option " QUOTED,
				  actions_text(&buffer, load->draft.rule->actions), SHOW(name));
	else
		kept = load_error(load, "unknown key " QUOTED, SHOW(name));
	if (!kept)
		return;
	if (is_setting(name)) {
		load_hint(load,
			  "that is a setting: it goes under [lfi], or at the top level in YAML");
		return;
	}
	if (span_is(name, "loss") || span_is(name, "bandwidth") || span_is(name, "delay")) {
		load_hint(load,
			  "a link has latency= and rate=; for loss, write drop probability=1%%");
		return;
	}
	for (size_t i = 0; i < key_count; i++)
		suggest(&nearest, keys[i].name);
	load_hint_nearest(load, &nearest, "intercept.conf(5) lists the keys");
}

/* 0 for a key that the rule does not have. */
static uint32_t key_line(const struct draft *draft, const struct key *key)
{
	return draft->given & BIT(key - keys) ? draft->key_lines[key - keys] : 0;
}

static void note_key(struct text *text, const char *name, struct span value)
{
	const char *quote = span_has_any(value, " \t") ? "\"" : "";

	if (span_is(value, "*") || strcmp(name, "name") == 0)
		return;
	text_add(text, text->length ? " " : "");
	text_add(text, name);
	text_add(text, "=");
	text_add(text, quote);
	text_add_bytes(text, value.start, value.length);
	text_add(text, quote);
	if (text->length == text->capacity) {
		text->length -= strlen("...");
		text_add(text, "...");
	}
}

void draft_set(struct load *load, struct span name, struct span value)
{
	struct draft *draft = &load->draft;
	const struct key *key = key_named(name);

	if (!key) {
		report_unknown_key(load, name);
		return;
	}
	if (!may_assign(load, key->name, value, key_line(draft, key)))
		return;
	draft->given |= BIT(key - keys);
	draft->key_lines[key - keys] = load->line;
	draft->rule->conditions |= key->condition;
	note_key(&draft->keys_text, key->name, value);
	report_bad_value(load, key->name, value, key->parse(load, draft->rule, value), key->help);
}

static void check_options(struct load *load, const struct rule *rule)
{
	char buffer[ACTIONS_TEXT_SIZE];

	for (const struct key *key = keys; key < keys + key_count; key++) {
		const uint32_t line = key_line(&load->draft, key);
		const uint32_t owners = line ? actions_with_option(key->name) : 0;
		const uint32_t needy =
			line ? 0 : actions_requiring_option(key->name) & rule->actions;

		load->line = line ? line : load->draft.line;
		if (owners && !(owners & rule->actions)) {
			load_error(load, "%s has no option '%s'",
				   actions_text(&buffer, rule->actions), key->name);
			load_hint(load, "'%s' goes with the action %s", key->name,
				  actions_text(&buffer, owners));
		} else if (needy) {
			load_error(load, "%s needs the option '%s'", actions_text(&buffer, needy),
				   key->name);
			load_hint(load, "%s", key->help);
		}
	}
}

static void check_jitter(struct load *load, const struct rule *rule)
{
	static const char names[][8] = { "time", "latency" };
	const uint64_t means[] = { rule->tuning.time_ns, rule->tuning.latency_ns };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!(rule->actions & actions_with_option(names[i])) ||
		    rule->tuning.jitter_ns <= means[i])
			continue;
		load->line = key_line(&load->draft, key_named(span_of("jitter")));
		load_error(load, "jitter is more than %s", names[i]);
		load_hint(load, "a delay is from %s - jitter to %s + jitter", names[i], names[i]);
	}
}

/* A message comes long after the call, so only its completion can be acted on. */
static void check_per_message(struct load *load, struct rule *rule)
{
	const uint32_t others = rule->actions & ~actions_with_option("per");
	char buffer[ACTIONS_TEXT_SIZE];

	if (!rule_is_per_message(rule))
		return;
	load->line = key_line(&load->draft, key_named(span_of("per")));
	if (others) {
		load_error(load, "%s acts on calls, and so cannot go with per=message",
			   actions_text(&buffer, others));
		load_hint(load, "give it a rule of its own");
	} else if (rule->via == VIA_CALL && key_line(&load->draft, key_named(span_of("via")))) {
		load_error(load, "per=message cannot go with via=call");
		load_hint(load, "a message's fault comes through its completion; leave out 'via'");
	}
	rule->via = VIA_COMPLETION;
}

/* A check that missed some calls would misjudge the rest. */
static void check_validation(struct load *load, const struct rule *rule)
{
	if (!rule_has_need(rule, NEED_CHECKS) || !rule->conditions)
		return;
	load->line = load->draft.line;
	load_error(load, "validate must see every call, and so takes no filter or trigger");
	load_hint(
		load,
		"narrow it by selectors, ops or checks=, and give other actions a rule of their own");
}

static bool keep_filtered_ops(struct load *load, struct rule *rule)
{
	for (const struct key *key = keys; key < keys + key_count; key++) {
		if (!key->fields || !key_line(&load->draft, key))
			continue;
		for_each_op(op) {
			if ((op_infos[op].field_set & key->fields) != key->fields)
				op_mask_remove(&rule->ops, op);
		}
		if (op_mask_is_empty(&rule->ops)) {
			load->line = key_line(&load->draft, key);
			load_error(load, "none of the rule's ops has a %s",
				   key->condition == IF_ADDRESS ? "peer" : key->name);
			load_hint(load, "leave out '%s', or choose other ops", key->name);
			return false;
		}
	}
	return true;
}

static void keep_workable_ops(struct load *load, struct rule *rule)
{
	for (enum action_id id = 0; id < ACTION_ID_COUNT; id++) {
		const struct action *action = actions[id];
		bool has_use = false;

		if (!(rule->actions & BIT(id)) || !(action->works_on || action->needs_one_of))
			continue;
		for_each_op(op) {
			if (!op_mask_has(&rule->ops, op))
				continue;
			if (action->works_on && !action->works_on(rule, op))
				op_mask_remove(&rule->ops, op);
			else
				has_use |= !action->needs_one_of || action->needs_one_of(op);
		}
		if (!has_use) {
			load->line = load->draft.line;
			load_error(load, "%s works on none of the rule's ops", action->name);
			load_hint(load, "intercept.conf(5) says what each action works on");
			return;
		}
	}
}

/* A rule that acts on its calls must not get more than it names. */
static void add_needed_ops(struct rule *rule)
{
	if (rule_has_need(rule, NEED_TURN | NEED_HOOKS) || (rule->conditions & BY_FILTER))
		return;
	for_each_action(action, rule->actions)
	{
		for (enum op op = 0; action->also_selects && op < OP_COUNT; op++) {
			if (action->also_selects(op))
				op_mask_add(&rule->ops, op);
		}
	}
}

static void keep_ops_of_domains(struct load *load, struct rule *rule)
{
	if (!rule_rejects_domain(rule, ""))
		return;
	for_each_op(op) {
		if (op_infos[op].table == TABLE_exported)
			op_mask_remove(&rule->ops, op);
	}
	if (!op_mask_is_empty(&rule->ops))
		return;
	load->line = load->draft.line;
	load_error(load, "none of the rule's ops has a domain");
	load_hint(load, "leave out 'domain', or choose other ops");
}

static void check_memory_ops(struct load *load, const struct rule *rule)
{
	if (!rule_names_memory(rule))
		return;
	load->line = load->draft.line;
	if (rule_rejects_domain(rule, "")) {
		load_error(load, "mem ops have no domain, so this rule cannot match them");
		load_hint(load, "give mem a rule of its own, without domain=");
		return;
	}
	if (!rule_rejects_provider(rule, "") && !rule_rejects_endpoint(rule, ENDPOINT_NONE))
		return;
	load_error(load,
		   "mem ops have no provider and no endpoint type, so this rule cannot match them");
	load_hint(load, "give mem a rule of its own, with * for both");
}

static int compare_names(const void *first, const void *second)
{
	const char *a = first;
	const char *b = second;

	for (; *a && lower_case(*a) == lower_case(*b); a++)
		b++;
	return lower_case(*a) - lower_case(*b);
}

static void claim_name(struct load *load, struct rule *rule)
{
	if (!rule->name)
		rule->name = new_place(load, load->draft.rules_on_line);
	if (!rule->name)
		return;
	char **owner = load_check_memory(load, tsearch(rule->name, &load->names, compare_names));
	const struct span name = span_of(rule->name);

	if (!owner || *owner == rule->name ||
	    !load_error(load, "two rules are named " QUOTED, SHOW(name)))
		return;
	for (const struct rule *other = load->config->rules; other < rule; other++) {
		if (other->name == *owner)
			load_hint(load, "the first is at %s", other->place);
	}
}

void draft_end(struct load *load)
{
	struct rule *rule = load->draft.rule;
	const uint32_t line = load->line;

	if (!rule)
		return;
	/* What follows from an error that is already reported would only mislead. */
	if (!is_flawed(load))
		check_options(load, rule);
	if (!is_flawed(load))
		check_jitter(load, rule);
	if (!is_flawed(load))
		check_per_message(load, rule);
	if (!is_flawed(load))
		check_validation(load, rule);
	if (op_mask_is_empty(&rule->ops))
		rule->ops = ops_named(span_of("*"));
	if (!is_flawed(load) && keep_filtered_ops(load, rule))
		keep_workable_ops(load, rule);
	add_needed_ops(rule);
	if (!is_flawed(load))
		keep_ops_of_domains(load, rule);
	if (!is_flawed(load))
		check_memory_ops(load, rule);
	load->line = load->draft.line;
	claim_name(load, rule);
	rule->keys = load_check_memory(load, strdup(text_string(&load->draft.keys_text)));
	load->line = line;
	load->draft.rule = NULL;
}
