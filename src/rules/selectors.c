#include "rules/selectors.h"

#include <fnmatch.h>
#include <locale.h>
#include <stdlib.h>

bool list_next(struct span *rest, struct list_item *item)
{
	if (!rest->start)
		return false;
	item->text = span_trim(span_split(rest, ","));
	item->is_excluded = span_skip(&item->text, "!") || span_skip(&item->text, "^");
	item->text = span_trim(item->text);
	return true;
}

struct span layer_name(struct span layer)
{
	span_skip(&layer, "ofi_");
	return layer;
}

enum endpoint_type endpoint_type_named(struct span name)
{
	span_skip(&name, "FI_EP_");
	for (enum endpoint_type type = ENDPOINT_MSG; type < ENDPOINT_TYPE_COUNT; type++) {
		if (span_is(name, endpoint_type_name(type)))
			return type;
	}
	return ENDPOINT_NONE;
}

/* In the C locale, whichever the program has chosen. */
static bool glob_matches(struct span glob, struct span subject, int flags)
{
	char *pattern = strndup(glob.start, glob.length);
	char *string = strndup(subject.start, subject.length);
	const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	bool matches = false;

	if (pattern && string && plain) {
		const locale_t own = uselocale(plain);

		matches = !fnmatch(pattern, string, flags);
		uselocale(own);
	}
	if (plain)
		freelocale(plain);
	free(pattern);
	free(string);
	return matches;
}

static bool program_matches(struct span item, struct span program)
{
	return span_starts_with(program, span_split(&item, "*"));
}

static bool take_same_layer(struct span *a, struct span *b)
{
	return span_equals(layer_name(span_split(a, ";")), layer_name(span_split(b, ";")));
}

static bool provider_matches(struct span item, struct span provider)
{
	if (span_has_any(item, ";")) {
		while (item.start && provider.start) {
			if (!take_same_layer(&item, &provider))
				return false;
		}
		return !item.start && !provider.start;
	}
	while (provider.start) {
		struct span layer = item;

		if (take_same_layer(&layer, &provider))
			return true;
	}
	return false;
}

static bool endpoint_matches(struct span item, struct span type)
{
	return endpoint_type_named(item) == endpoint_type_named(type);
}

/* @ranks may be a range too. */
static bool rank_matches(struct span item, struct span ranks)
{
	struct range outer;
	struct range inner;

	return !parse_range(item, parse_number, &outer.first, &outer.last) &&
	       !parse_range(ranks, parse_number, &inner.first, &inner.last) &&
	       outer.first <= inner.first && inner.last <= outer.last;
}

static bool host_matches(struct span item, struct span host)
{
	return glob_matches(item, host, FNM_CASEFOLD) ||
	       glob_matches(item, span_split(&host, "."), FNM_CASEFOLD);
}

static bool cmdline_matches(struct span glob, struct span cmdline)
{
	return glob_matches(glob, cmdline, 0);
}

static bool domain_matches(struct span glob, struct span domain)
{
	return domain.length && glob_matches(glob, domain, 0);
}

/* A bracket at the start is that of an IPv6 address, and opens no set. */
static bool address_matches(struct span glob, struct span address)
{
	return (!span_skip(&glob, "[") || span_skip(&address, "[")) &&
	       glob_matches(glob, address, FNM_CASEFOLD);
}

static bool env_matches(struct span glob, struct span unused)
{
	const struct span name = span_trim(span_split(&glob, "="));
	char *variable = strndup(name.start, name.length);
	const char *value = variable ? secure_getenv(variable) : NULL;

	(void)unused;
	free(variable);
	return value && glob_matches(span_trim(glob), span_of(value), 0);
}

static const struct {
	char name[12];
	bool is_list;
	bool (*matches)(struct span item, struct span subject);
} kinds[SELECTOR_COUNT] = {
	[SELECTOR_PROGRAM] = { "program", true, program_matches },
	[SELECTOR_PROVIDER] = { "provider", true, provider_matches },
	[SELECTOR_ENDPOINT] = { "endpoint", true, endpoint_matches },
	[SELECTOR_RANK] = { "rank", true, rank_matches },
	[SELECTOR_HOST] = { "host", true, host_matches },
	[SELECTOR_DOMAIN] = { "domain", true, domain_matches },
	[SELECTOR_ADDRESS] = { "address", true, address_matches },
	[SELECTOR_CMDLINE] = { "cmdline", false, cmdline_matches },
	[SELECTOR_ENV] = { "env", false, env_matches },
};

bool selector_takes(const struct rule *rule, enum selector selector, struct span subject)
{
	const char *text = rule->selectors->text[selector];
	bool has_includes = false;
	bool is_included = false;
	struct list_item item;

	if (!text)
		return true;
	if (!kinds[selector].is_list)
		return kinds[selector].matches(span_of(text), subject);
	for (struct span rest = span_of(text); list_next(&rest, &item);) {
		const bool matches =
			span_is(item.text, "*") || kinds[selector].matches(item.text, subject);

		if (item.is_excluded && matches)
			return false;
		has_includes |= !item.is_excluded;
		is_included |= matches;
	}
	return is_included || !has_includes;
}

static const char *rejects(const struct rule *rule, enum selector selector, const char *subject)
{
	if (selector_takes(rule, selector, span_of(subject ? subject : "")))
		return NULL;
	return kinds[selector].name;
}

const char *rule_rejects_process(const struct rule *rule, const struct identity *identity)
{
	const char *rejected = rejects(rule, SELECTOR_PROGRAM, identity->program);
	char digits[12];
	struct text rank = TEXT_IN(digits);

	if (rejected)
		return rejected;
	text_add_signed(&rank, identity->rank);
	rejected = rejects(rule, SELECTOR_RANK, text_string(&rank));
	if (!rejected)
		rejected = rejects(rule, SELECTOR_HOST, identity->host);
	if (!rejected)
		rejected = rejects(rule, SELECTOR_CMDLINE, identity->cmdline);
	return rejected ? rejected : rejects(rule, SELECTOR_ENV, NULL);
}

const char *rule_rejects_provider(const struct rule *rule, const char *provider)
{
	return rejects(rule, SELECTOR_PROVIDER, provider);
}

const char *rule_rejects_endpoint(const struct rule *rule, enum endpoint_type type)
{
	return rejects(rule, SELECTOR_ENDPOINT, endpoint_type_name(type));
}

const char *rule_rejects_domain(const struct rule *rule, const char *domain)
{
	return rejects(rule, SELECTOR_DOMAIN, domain);
}

uint32_t rules_taking_address(const struct config *config, const char *address)
{
	uint32_t bits = 0;

	for (size_t i = 0; i < config->rule_count; i++) {
		const struct rule *rule = &config->rules[i];

		if (rule->address_bit && !rejects(rule, SELECTOR_ADDRESS, address))
			bits |= rule->address_bit;
	}
	return bits;
}

const char *rule_selector_text(const struct rule *rule, const char *name)
{
	for (enum selector selector = 0; selector < SELECTOR_COUNT; selector++) {
		if (!strcmp(name, kinds[selector].name))
			return rule->selectors->text[selector];
	}
	return NULL;
}
