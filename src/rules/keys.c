#include "rules/keys.h"

#include "actions/list.h"
#include "actions/validate/checks.h"
#include "base/errors.h"
#include "rules/plugin_key.h"
#include "rules/selector_keys.h"
#include "rules/selectors.h"

#define MAX_ERROR_NUMBER 4095
#define UNUSED __attribute__((unused))

void text_add_actions(struct text *text, uint32_t action_set)
{
	const char *separator = "";

	for (enum action_id action = 0; action < ACTION_ID_COUNT; action++) {
		if (action_set & BIT(action)) {
			text_add(text, separator);
			text_add(text, actions[action]->name);
			separator = ",";
		}
	}
}

static void add_action(struct load *load, struct rule *rule, struct span name)
{
	for (enum action_id action = 0; action < ACTION_ID_COUNT; action++) {
		const char *alias = actions[action]->alias;

		if (span_is(name, actions[action]->name) || (alias && span_is(name, alias))) {
			rule->actions |= BIT(action);
			return;
		}
	}
	if (!load_error(load, "unknown action " QUOTED, SHOW(name)))
		return;
	struct suggestion nearest = { .word = name };
	char buffer[256];
	struct text all = TEXT_IN(buffer);

	for (enum action_id action = 0; action < ACTION_ID_COUNT; action++) {
		suggest(&nearest, actions[action]->name);
		if (actions[action]->alias)
			suggest(&nearest, actions[action]->alias);
	}
	text_add(&all, "the actions are ");
	text_add_actions(&all, UINT32_MAX);
	load_hint_nearest(load, &nearest, text_string(&all));
}

static const char *parse_action(struct load *load, struct rule *rule, struct span value)
{
	rule->actions = 0;
	while (value.start) {
		const struct span name = span_trim(span_split(&value, ","));

		if (!name.length)
			return "the list has an empty item";
		add_action(load, rule, name);
	}
	if (rule_has_need(rule, NEED_HIDING) && __builtin_popcount(rule->actions) > 1)
		return "ignore combines with no other action";
	return NULL;
}

static const char *parse_name(struct load *load, struct rule *rule, struct span value)
{
	rule->name = load_copy(load, value);
	return NULL;
}

static const char *parse_size_filter(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_range(value, parse_size, &rule->size.first, &rule->size.last);
}

static const char *parse_peer(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_range(value, parse_number, &rule->peer.first, &rule->peer.last);
}

static const char *parse_tag(struct load *load UNUSED, struct rule *rule, struct span value)
{
	const char *problem = parse_number(span_split(&value, "/"), &rule->tag);

	rule->tag_mask = UINT64_MAX;
	if (!problem && value.start)
		problem = parse_number(value, &rule->tag_mask);
	rule->tag &= rule->tag_mask;
	return problem;
}

static const char *parse_when(struct load *load UNUSED, struct rule *rule, struct span value)
{
	const struct span calls = span_split(&value, "+");
	const char *problem = parse_range(calls, parse_number, &rule->when.first, &rule->when.last);

	if (problem)
		return problem;
	if (!rule->when.first)
		return "calls are numbered from 1";
	if (!value.start)
		return NULL;
	if (!span_has_any(calls, "."))
		rule->when.last = UINT64_MAX;
	if (value.length)
		problem = parse_number(value, &rule->when_step);
	return !problem && !rule->when_step ? "the step cannot be 0" : problem;
}

static const char *parse_chance(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_probability(value, &rule->probability);
}

static const char *parse_seed(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_number(value, &rule->seed);
}

static const char *parse_above_zero(number_parser *parse, struct span value, uint64_t *number)
{
	const char *problem = parse(value, number);

	return !problem && !*number ? "the rule could never fire" : problem;
}

static const char *parse_times(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_above_zero(parse_number, value, &rule->times);
}

static const char *parse_after(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_duration(value, &rule->after_ns);
}

static const char *parse_for(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_above_zero(parse_duration, value, &rule->for_ns);
}

static const char *parse_to(struct load *load, struct rule *rule, struct span value)
{
	if (span_is(value, "stderr"))
		return NULL;
	if (span_is(value, "stdout"))
		return "stdout belongs to the program";
	for (size_t i = 0; i < value.length; i++) {
		if (value.start[i] == '%' &&
		    (++i == value.length || !strchr("prh%", value.start[i])))
			return "unknown % sequence";
	}
	rule->log_path = load_copy(load, value);
	return check_path(value);
}

static const char *parse_time(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_duration(value, &rule->tuning.time_ns);
}

static const char *parse_jitter(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_duration(value, &rule->tuning.jitter_ns);
}

static const char *parse_latency(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_duration(value, &rule->tuning.latency_ns);
}

static const char *parse_rate_key(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_rate(value, &rule->tuning.rate);
}

static const char *parse_down(struct load *load UNUSED, struct rule *rule, struct span value)
{
	bool is_down = false;
	const char *problem = parse_switch(value, &is_down);

	rule->tuning.down = is_down;
	return problem;
}

static const char *parse_reorder(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_switch(value, &rule->reorders);
}

static const char *parse_thread(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_switch(value, &rule->has_thread);
}

static const char *parse_offset(struct load *load UNUSED, struct rule *rule, struct span value)
{
	const char *problem = parse_size(value, &rule->offset);

	return !problem && rule->offset == SEEDED_OFFSET ? "no payload is that long" : problem;
}

static const char *parse_signal(struct load *load UNUSED, struct rule *rule, struct span value)
{
	uint64_t number;

	if (parse_number(value, &number))
		number = (uint64_t)signal_named(value);
	rule->signal = (int32_t)number;
	return number && number <= LAST_PLAIN_SIGNAL ? NULL : "no such signal";
}

static uint32_t checks_named(struct load *load, struct span name)
{
	struct suggestion nearest = { .word = name };

	if (span_is(name, "*"))
		return ALL_CHECKS;
	for (enum check check = 0; check < CHECK_COUNT; check++) {
		if (span_is(name, check_name(check)))
			return BIT(check);
		suggest(&nearest, check_name(check));
	}
	if (load_error(load, "unknown check " QUOTED, SHOW(name)))
		load_hint_nearest(load, &nearest, "intercept.conf(5) lists the checks");
	return 0;
}

static const char *parse_checks(struct load *load, struct rule *rule, struct span value)
{
	uint32_t included = 0, excluded = 0;
	struct list_item item;

	while (list_next(&value, &item)) {
		if (!item.text.length)
			return "the list has an empty item";
		*(item.is_excluded ? &excluded : &included) |= checks_named(load, item.text);
	}
	rule->checks = (included ?: ALL_CHECKS) & ~excluded;
	return rule->checks ? NULL : "it leaves no check";
}

static const char *parse_demand(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_switch(value, &rule->demands);
}

static const char *parse_error(struct load *load, struct rule *rule, struct span value)
{
	struct span name = value;
	uint64_t number;

	span_skip(&name, "-");
	if (!parse_number(name, &number)) {
		rule->error = (int32_t)number;
		return number && number <= MAX_ERROR_NUMBER ? NULL : "not from 1 to 4095";
	}
	span_skip(&name, "FI_");
	for (size_t i = 0; i < error_name_count; i++) {
		if (span_is(name, error_names[i].name)) {
			rule->error = error_names[i].number;
			return NULL;
		}
	}
	if (load_error(load, "unknown error " QUOTED, SHOW(value))) {
		struct suggestion nearest = { .word = name };

		for (size_t i = 0; i < error_name_count; i++)
			suggest(&nearest, error_names[i].name);
		load_hint_nearest(load, &nearest, "give a name from fi_errno(3), or a number");
	}
	return NULL;
}

static const char *parse_via(struct load *load UNUSED, struct rule *rule, struct span value)
{
	static const char names[][12] = { [VIA_CALL] = "call", [VIA_COMPLETION] = "completion" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (span_is(value, names[i])) {
			rule->via = (enum via)i;
			return NULL;
		}
	}
	return "no such way to deliver a fault";
}

static const char *parse_per(struct load *load UNUSED, struct rule *rule, struct span value)
{
	if (span_is(value, "message"))
		rule->conditions |= IF_MESSAGE;
	return rule_is_per_message(rule) || span_is(value, "post") ? NULL
								   : "no such thing to number";
}

static const char *parse_completes(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_switch(value, &rule->completes);
}

static const char *parse_armed(struct load *load UNUSED, struct rule *rule, struct span value)
{
	return parse_switch(value, &rule->armed);
}

static const char *parse_by(struct load *load UNUSED, struct rule *rule, struct span value)
{
	while (value.start) {
		const struct span item = span_trim(span_split(&value, ","));

		if (span_is(item, "peer"))
			rule->by_peer = true;
		else if (span_is(item, "site"))
			rule->by_site = true;
		else
			return "calls can be counted only by peer and by site";
	}
	return NULL;
}

/* clang-format off */
const struct key keys[] = {
	{ "program", parse_program_key, .is_list = true,
	  .help = "program is a comma list of name prefixes, such as osu_,!osu_init" },
	{ "provider", parse_provider_key, .is_list = true,
	  .help = "provider is a comma list of names or layers, such as tcp;ofi_rxm,shm" },
	{ "endpoint", parse_endpoint_key, .is_list = true,
	  .help = "endpoint is a comma list of msg, rdm and dgram, or *" },
	{ "ops", parse_ops_key, .is_list = true,
	  .help = "ops is a comma list of the families, groups and functions that 'lfi ops' shows" },
	{ "action", parse_action, .is_list = true,
	  .help = "action is a comma list, such as log,fail-inject; or ignore alone" },
	{ "name", parse_name,
	  .help = "name is what reports call the rule, such as name=flaky-sends" },
	{ "rank", parse_rank_key, .is_list = true,
	  .help = "rank is a comma list of numbers and ranges, such as 0,4..7" },
	{ "host", parse_host_key, .is_list = true,
	  .help = "host is a comma list of globs, such as gpu*,node0[1-4]" },
	{ "domain", parse_domain_key, .is_list = true,
	  .help = "domain is a comma list of globs for the names that fi_info shows, such as mlx5_[01]" },
	{ "cmdline", parse_cmdline_key,
	  .help = "cmdline is a glob for the whole command line, such as *train.py*" },
	{ "env", parse_env_key,
	  .help = "write env=NAME=GLOB; env=NAME=* asks only that NAME is set" },
	{ "size", parse_size_filter, .condition = IF_SIZE, .fields = BIT(FIELD_bytes),
	  .help = "size is one size or range, such as 64, 4k.., ..1M or 1k..4k" },
	{ "tag", parse_tag, .condition = IF_TAG, .fields = BIT(FIELD_tag),
	  .help = "write tag=VALUE or tag=VALUE/MASK, such as 0x2a/0xff" },
	{ "peer", parse_peer, .condition = IF_PEER, .fields = BIT(FIELD_peer),
	  .help = "peer is one fi_addr_t or range, such as 1 or 4..7" },
	{ "address", parse_address_key, .condition = IF_ADDRESS, .is_list = true,
	  .fields = BIT(FIELD_peer),
	  .help = "address is a comma list of globs for peers' addresses, such as 10.0.0.7:*,[::1]:*" },
	{ "when", parse_when, .condition = IF_WHEN,
	  .help = "write when=FIRST[..LAST][+[STEP]], such as 100, 3+ or 3..9+2" },
	{ "probability", parse_chance, .condition = IF_PROBABILITY,
	  .help = "write probability=5% or probability=0.05" },
	{ "seed", parse_seed,
	  .help = "seed is a whole number, such as 7" },
	{ "times", parse_times, .condition = IF_TIMES,
	  .help = "times is how often the rule may fire, such as 3" },
	{ "after", parse_after, .condition = IF_AFTER,
	  .help = "after is a duration in ns, us, ms or s, such as after=2s" },
	{ "for", parse_for, .condition = IF_FOR,
	  .help = "for is a duration in ns, us, ms or s, such as for=500ms" },
	{ "armed", parse_armed, .condition = IF_ARMED,
	  .help = "write armed=no for a rule that waits for 'lfi arm', or armed=yes" },
	{ "by", parse_by, .is_list = true,
	  .help = "write by=peer, by=site or by=peer,site" },
	{ "to", parse_to,
	  .help = "to is stderr, or a path that may hold %p (pid), %r (rank), %h (host) and %%" },
	{ "time", parse_time,
	  .help = "time is a duration in ns, us, ms or s, such as time=20us" },
	{ "jitter", parse_jitter,
	  .help = "jitter is a duration of at most time or latency, such as jitter=5us" },
	{ "latency", parse_latency,
	  .help = "latency is the time one way, in ns, us, ms or s, such as latency=50ms" },
	{ "rate", parse_rate_key,
	  .help = "rate is bits or a size per second, such as 10Gbit or 100MB/s; or 0 for no limit" },
	{ "down", parse_down,
	  .help = "write down=yes or down=no" },
	{ "reorder", parse_reorder,
	  .help = "write reorder=yes or reorder=no" },
	{ "thread", parse_thread,
	  .help = "write thread=yes, or thread=no if only the program's threads may post" },
	{ "offset", parse_offset,
	  .help = "offset is the number of a byte of the payload, from 0, such as offset=16" },
	{ "signal", parse_signal,
	  .help = "signal is a name or a number up to 31, such as KILL, SIGTERM or 11" },
	{ "checks", parse_checks, .is_list = true,
	  .help = "checks is a comma list, such as missing-desc,bad-context or !buffer-changed" },
	{ "demand", parse_demand,
	  .help = "write demand=yes or demand=no" },
	{ "error", parse_error,
	  .help = "error is a name or a number, such as EIO, -FI_EAGAIN or 5" },
	{ "plugin", parse_plugin_key,
	  .help = "plugin is a shared library that only root or its user can change (chmod go-w)" },
	{ "via", parse_via,
	  .help = "write via=call or via=completion" },
	{ "per", parse_per,
	  .help = "write per=post or per=message" },
	{ "completes", parse_completes,
	  .help = "write completes=yes or completes=no" },
};
/* clang-format on */
const size_t key_count = ARRAY_SIZE(keys);

_Static_assert(ARRAY_SIZE(keys) <= MAX_KEYS, "draft.given is one word");

const struct key *key_named(struct span name)
{
	for (size_t i = 0; i < key_count; i++) {
		if (span_is(name, keys[i].name))
			return &keys[i];
	}
	return NULL;
}
