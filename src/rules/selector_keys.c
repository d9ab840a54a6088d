#include "rules/selector_keys.h"

#include <stdlib.h>

#include "rules/op_names.h"
#include "rules/selectors.h"
#include "rules/warnings.h"

typedef const char *item_checker(struct load *load, struct span item);

static const char *check_any_item(struct list_item item)
{
	if (!item.text.length)
		return "the list has an empty item";
	if (item.is_excluded && span_is(item.text, "*"))
		return "it excludes everything";
	if (span_has_any(item.text, " \t"))
		return "an item has a space in it";
	if (span_has_any(item.text, "#"))
		return "a comment needs a space before its #";
	if (item.text.start[0] == '!' || item.text.start[0] == '^')
		return "an item is excluded twice";
	return NULL;
}

static const char *check_list(struct load *load, struct span list, item_checker *check)
{
	bool has_star = false;
	bool has_name = false;
	struct list_item item;

	while (list_next(&list, &item)) {
		const bool is_star = span_is(item.text, "*");
		const char *problem = check_any_item(item);

		if (!problem && !is_star)
			problem = check(load, item.text);
		if (problem)
			return problem;
		has_star |= is_star;
		has_name |= !is_star && !item.is_excluded;
	}
	/* Most likely a stray comma has joined two columns. */
	return has_star && has_name ? "the list has both * and a name" : NULL;
}

static const char *store_list(struct load *load, struct rule *rule, enum selector selector,
			      struct span list, item_checker *check)
{
	if (span_is(list, "*"))
		return NULL;
	const char *problem = check_list(load, list, check);
	char *copy = problem ? NULL : load_check_memory(load, malloc(list.length + 1));
	struct text text = { .start = copy, .capacity = list.length };
	struct list_item item;

	if (!copy)
		return problem;
	while (list_next(&list, &item)) {
		text_add(&text, text.length ? "," : "");
		text_add(&text, item.is_excluded ? "!" : "");
		text_add_bytes(&text, item.text.start, item.text.length);
	}
	text_string(&text);
	rule->selectors->text[selector] = copy;
	return NULL;
}

static const char *check_program(struct load *load, struct span item)
{
	(void)load;
	if (item.start[item.length - 1] == '*')
		item.length--;
	if (span_has_any(item, "/"))
		return "it is matched against the name without its folder";
	if (span_has_any(item, "*?[]{}"))
		return "it is a prefix, not a glob; cmdline= takes globs";
	if (span_has_any(item, ";|=\"'"))
		return "a name has a separator or a quote in it";
	return NULL;
}

const char *parse_program_key(struct load *load, struct rule *rule, struct span value)
{
	return store_list(load, rule, SELECTOR_PROGRAM, value, check_program);
}

static const char *check_provider(struct load *load, struct span item)
{
	while (item.start) {
		const struct span layer = span_split(&item, ";");

		if (!layer_name(layer).length)
			return "a layer's name is empty";
		for (size_t i = 0; i < layer.length; i++) {
			if (!is_name_character(layer.start[i]) && !strchr("+:.", layer.start[i]))
				return "a name has a character that no provider's has";
		}
		if (load->want_warnings)
			warn_of_unknown_provider(load, layer);
	}
	return NULL;
}

const char *parse_provider_key(struct load *load, struct rule *rule, struct span value)
{
	struct list_item item;

	for (struct span rest = value; value.start[0] == '^' && list_next(&rest, &item);) {
		if (item.is_excluded)
			continue;
		load_error(load, QUOTED " is ambiguous: in FI_PROVIDER, ^ excludes the whole list",
			   SHOW(value));
		load_hint(load, "put ! before each name to exclude, as in !tcp,!udp");
		return NULL;
	}
	return store_list(load, rule, SELECTOR_PROVIDER, value, check_provider);
}

static const char *check_endpoint(struct load *load, struct span item)
{
	if (endpoint_type_named(item) != ENDPOINT_NONE ||
	    !load_error(load, "unknown endpoint type " QUOTED, SHOW(item)))
		return NULL;
	struct suggestion nearest = { .word = item };

	span_skip(&nearest.word, "FI_EP_");
	for (enum endpoint_type type = ENDPOINT_MSG; type < ENDPOINT_TYPE_COUNT; type++)
		suggest(&nearest, endpoint_type_name(type));
	load_hint_nearest(load, &nearest, "the types are msg, rdm and dgram; * is any");
	return NULL;
}

const char *parse_endpoint_key(struct load *load, struct rule *rule, struct span value)
{
	return store_list(load, rule, SELECTOR_ENDPOINT, value, check_endpoint);
}

static const char *check_rank(struct load *load, struct span item)
{
	struct range ranks;

	(void)load;
	return parse_range(item, parse_number, &ranks.first, &ranks.last);
}

const char *parse_rank_key(struct load *load, struct rule *rule, struct span value)
{
	return store_list(load, rule, SELECTOR_RANK, value, check_rank);
}

/* Slurm's node[01-16] is a valid glob too, but for other hosts. */
static const char *check_glob(struct load *load, struct span item)
{
	(void)load;
	for (span_split(&item, "["); item.start; span_split(&item, "[")) {
		const struct span set = span_split(&item, "]");

		if (!item.start)
			return "a [ has no ] before the next comma";
		for (size_t i = 1; i + 2 < set.length; i++) {
			const char *c = set.start + i;

			if (is_digit(c[-1]) && c[0] == '-' && is_digit(c[1]) && is_digit(c[2]))
				return "[...] stands for one character, not a range of numbers";
		}
	}
	return NULL;
}

const char *parse_host_key(struct load *load, struct rule *rule, struct span value)
{
	return store_list(load, rule, SELECTOR_HOST, value, check_glob);
}

const char *parse_domain_key(struct load *load, struct rule *rule, struct span value)
{
	return store_list(load, rule, SELECTOR_DOMAIN, value, check_glob);
}

static const char *check_address(struct load *load, struct span item)
{
	const bool is_ipv6 = span_skip(&item, "[");
	size_t dots = 0, digits = 0;

	for (size_t i = 0; i < item.length; i++) {
		dots += item.start[i] == '.';
		digits += is_digit(item.start[i]);
	}
	if (is_ipv6 && !span_has_any(item, "]*"))
		return "a [ has no ] before the next comma";
	if (is_ipv6 ? item.start[item.length - 1] == ']'
		    : dots == 3 && dots + digits == item.length)
		return "it has no port; add :* for any";
	return check_glob(load, item);
}

const char *parse_address_key(struct load *load, struct rule *rule, struct span value)
{
	uint32_t earlier = 0;

	for (const struct rule *other = load->config->rules; other < rule; other++)
		earlier += other->address_bit != 0;
	if (earlier == MAX_ADDRESS_RULES) {
		load_error(load, "more rules with address= than the limit of %d",
			   MAX_ADDRESS_RULES);
		load_hint(load, "one rule can list several addresses");
		return NULL;
	}
	rule->address_bit = UINT32_C(1) << earlier;
	return store_list(load, rule, SELECTOR_ADDRESS, value, check_address);
}

const char *parse_cmdline_key(struct load *load, struct rule *rule, struct span value)
{
	if (value.start[0] == '!' || value.start[0] == '^')
		return "it cannot exclude; put an ignore rule first";
	if (!span_is(value, "*"))
		rule->selectors->text[SELECTOR_CMDLINE] = load_copy(load, value);
	return NULL;
}

const char *parse_env_key(struct load *load, struct rule *rule, struct span value)
{
	struct span glob = value;
	const struct span name = span_trim(span_split(&glob, "="));

	if (!glob.start)
		return "it has no =GLOB after the variable's name";
	for (size_t i = 0; i < name.length; i++) {
		if (!is_name_character(name.start[i]))
			return "not the name of a variable";
	}
	rule->selectors->text[SELECTOR_ENV] = load_copy(load, value);
	return name.length ? NULL : "the variable's name is missing";
}

static void report_unknown_op(struct load *load, struct span name)
{
	struct suggestion nearest = { .word = name };

	if (!load_error(load, "unknown op " QUOTED, SHOW(name)))
		return;
	suggest_op_names(&nearest);
	load_hint_nearest(load, &nearest, "'lfi ops' lists the families, groups and functions");
}

const char *parse_ops_key(struct load *load, struct rule *rule, struct span value)
{
	struct op_mask excluded = { 0 };
	bool has_includes = false;
	bool all_known = true;
	struct list_item item;

	while (list_next(&value, &item)) {
		const char *problem = check_any_item(item);

		if (problem)
			return problem;
		const struct op_mask ops = ops_named(item.text);

		if (op_mask_is_empty(&ops)) {
			report_unknown_op(load, item.text);
			all_known = false;
		}
		op_mask_add_all(item.is_excluded ? &excluded : &rule->ops, &ops);
		has_includes |= !item.is_excluded;
	}
	if (!has_includes)
		rule->ops = ops_named(span_of("*"));
	op_mask_remove_all(&rule->ops, &excluded);
	return all_known && op_mask_is_empty(&rule->ops) ? "its exclusions leave no op" : NULL;
}
