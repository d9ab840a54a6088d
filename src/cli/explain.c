/* lfi explain */
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "actions/list.h"
#include "cli/check.h"
#include "cli/message.h"
#include "rules/match.h"
#include "rules/selectors.h"

#define MAX_PROVIDERS 16
#define ALL_TYPES (BIT(ENDPOINT_TYPE_COUNT) - 1)

struct question {
	struct rule_options rules;
	struct identity identity;
	char own_host[HOST_NAME_MAX + 1];
	const char *provider; /* NULL: each that the rules name */
	const char *domain;   /* NULL: one that each rule takes */
	bool has_type;
	enum endpoint_type type;
};

struct answer {
	struct config config;
	bool applies[MAX_RULES];
	struct op_mask rule_ops[MAX_RULES];
	struct span providers[MAX_PROVIDERS]; /* those that the matching rules name */
	size_t provider_count;
	bool has_more_providers;
};

static int take_rank(struct question *question, const char *value)
{
	uint64_t rank;

	if (parse_number(span_of(value), &rank) || rank > INT32_MAX)
		return usage_error(&explain_command, "'%s' is not a rank", value);
	question->identity.rank = (int32_t)rank;
	return 0;
}

static int take_type(struct question *question, const char *value)
{
	question->has_type = true;
	question->type = endpoint_type_named(span_of(value));
	if (question->type == ENDPOINT_NONE && !span_is(span_of(value), "none"))
		return usage_error(&explain_command, "'%s' is not msg, rdm, dgram or none", value);
	return 0;
}

static int take_option(struct question *question, int letter, char **argv)
{
	switch (letter) {
	case 'c':
	case 'e':
		return rule_options_take(&question->rules, &explain_command, letter, optarg);
	case 'P':
		question->provider = optarg;
		return 0;
	case 'D':
		question->domain = optarg;
		return 0;
	case 'T':
		return take_type(question, optarg);
	case 'R':
		return take_rank(question, optarg);
	case 'H':
		question->identity.host = optarg;
		return 0;
	case 'L':
		question->identity.cmdline = optarg;
		return 0;
	default:
		return option_error(&explain_command, letter, argv);
	}
}

static int parse_options(struct question *question, int argc, char **argv)
{
	static const struct option names[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "rule", required_argument, NULL, 'e' },
		{ "provider", required_argument, NULL, 'P' },
		{ "endpoint", required_argument, NULL, 'T' },
		{ "domain", required_argument, NULL, 'D' },
		{ "rank", required_argument, NULL, 'R' },
		{ "host", required_argument, NULL, 'H' },
		{ "cmdline", required_argument, NULL, 'L' },
		{ 0 },
	};
	struct identity *identity = &question->identity;
	int letter;

	while ((letter = getopt_long(argc, argv, ":c:e:", names, NULL)) != -1) {
		const int status = take_option(question, letter, argv);

		if (status)
			return status;
	}
	if (argc - optind != 1)
		return usage_error(&explain_command, "explain takes the name of one program");
	identity->program = basename(argv[optind]);
	if (!identity->cmdline)
		identity->cmdline = argv[optind];
	if (!identity->host) {
		gethostname(question->own_host, sizeof(question->own_host) - 1);
		identity->host = question->own_host;
	}
	return 0;
}

static void print_actions(uint32_t action_set)
{
	char buffer[256];
	struct text text = TEXT_IN(buffer);

	text_add_actions(&text, action_set);
	fputs(text_string(&text), stdout);
}

static void print_selector(const char *lead, const struct rule *rule, const char *name)
{
	printf("%s%s=", lead, name);
	print_safely(rule_selector_text(rule, name));
}

static void print_identity(const struct identity *identity)
{
	fputs("Program ", stdout);
	print_safely(identity->program);
	fputs(" on host ", stdout);
	print_safely(identity->host);
	if (identity->rank < 0)
		puts(", with no rank");
	else
		printf(", rank %" PRId32 "\n", identity->rank);
}

static const char *first_rejection(const struct question *question, const struct rule *rule)
{
	const char *name = rule_rejects_process(rule, &question->identity);

	if (!name && question->provider)
		name = rule_rejects_provider(rule, question->provider);
	if (!name && question->has_type)
		name = rule_rejects_endpoint(rule, question->type);
	if (!name && question->domain)
		name = rule_rejects_domain(rule, question->domain);
	return name;
}

/* Returns whether the rule matches, as far as the question goes. */
static bool print_rule(const struct question *question, const struct rule *rule)
{
	const char *rejection = first_rejection(question, rule);
	const char *const open_selectors[] = { question->provider ? "" : "provider",
					       question->has_type ? "" : "endpoint",
					       question->domain ? "" : "domain", "address" };
	const char *lead = " where ";

	fputs("  ", stdout);
	print_safely(rule->name);
	fputs(" (", stdout);
	print_actions(rule->actions);
	if (rejection) {
		print_selector("): does not match, because of ", rule, rejection);
	} else {
		fputs("): matches", stdout);
		for (size_t i = 0; i < ARRAY_SIZE(open_selectors); i++) {
			if (!rule_selector_text(rule, open_selectors[i]))
				continue;
			print_selector(lead, rule, open_selectors[i]);
			lead = " and ";
		}
		if (rule->conditions)
			fputs("; its filters and triggers decide call by call", stdout);
	}
	putchar('\n');
	return !rejection;
}

static void note_providers(struct answer *answer, const char *list)
{
	struct list_item item;

	for (struct span rest = span_of(list); list_next(&rest, &item);) {
		bool is_new = !span_is(item.text, "*");

		for (size_t i = 0; i < answer->provider_count; i++)
			is_new &= !span_equals(answer->providers[i], item.text);
		if (is_new && answer->provider_count == MAX_PROVIDERS)
			answer->has_more_providers = true;
		else if (is_new)
			answer->providers[answer->provider_count++] = item.text;
	}
}

static void print_slots(const struct selection *selection)
{
	const struct op_mask *hookable = &selection->hookable;

	if (op_mask_is_empty(&selection->shimmed) && op_mask_is_empty(hookable))
		puts("  none");
	for_each_op(op) {
		uint32_t action_set = 0;

		if (!op_mask_has(&selection->shimmed, op) && !op_mask_has(hookable, op))
			continue;
		for (enum action_id action = 0; action < ACTION_ID_COUNT; action++) {
			if (op_mask_has(&selection->by_action[action], op))
				action_set |= BIT(action);
		}
		printf("  %-24s", op_infos[op].name);
		if (op_mask_has(&selection->selected, op))
			print_actions(action_set);
		else if (op_mask_has(hookable, op))
			fputs("hook, if a consumer has one for it", stdout);
		else if (op_mask_has(&selection->followed, op))
			fputs("no action (its completions must be told from the others)", stdout);
		else if (op_mask_has(&selection->unbatched, op))
			fputs("no action (FI_MORE is cleared if the next post may be faulted)",
			      stdout);
		else
			fputs("no action (providers build one CQ read from another)", stdout);
		putchar('\n');
	}
}

/* For the selection that was compiled last. */
static uint32_t needs_of_selecting(const struct answer *answer)
{
	uint32_t needs = 0;

	for (size_t i = 0; i < answer->config.rule_count; i++) {
		if (!op_mask_is_empty(&answer->rule_ops[i]))
			needs |= rule_needs(&answer->config.rules[i]).flags;
	}
	return needs;
}

/* The shims that no rule selects, but without which the selected ones would not work. */
static void print_support(const struct selection *selection, uint32_t needs)
{
	if (!op_mask_is_empty(&selection->altered))
		puts("  and fi_cancel, fi_trywait and the reads of the queues and counters bound there\n"
		     "  and their fi_cq_signal, fi_cq_strerror, fi_cntr_wait, fi_cntr_set and fi_cntr_seterr");
	else if (!op_mask_is_empty(&selection->followed))
		puts("  and the reads of the queues and counters bound there, fi_cntr_wait and fi_cntr_set");
	if ((needs & NEED_COUNTERS) && !op_mask_is_empty(&selection->followed))
		puts("  and the fi_cntr_add of those counters");
	if (has_op_of_small_objects(&selection->selected))
		puts("  and the calls that make memory regions, sets and multicast groups");
	if (needs & NEED_PEER_NAMES)
		puts("  and fi_getname, fi_setname, fi_av_insert, fi_av_insertsvc, fi_av_insertsym\n"
		     "  and fi_av_remove, to tell who the peers are");
}

static void print_types(uint64_t types)
{
	const char *lead = ", endpoint ";

	for (enum endpoint_type type = ENDPOINT_TYPE_COUNT; types != ALL_TYPES && type--;) {
		if (types & BIT(type)) {
			printf("%s%s", lead, type ? endpoint_type_name(type) : "none");
			lead = " or ";
		}
	}
	puts(types == ALL_TYPES ? ", any endpoint type:" : ":");
}

/* One list for each set of endpoint types that the rules treat alike. */
static void print_provider(const struct question *question, struct answer *answer,
			   const char *provider, const char *title)
{
	struct selection selections[ENDPOINT_TYPE_COUNT];
	uint64_t left = question->has_type ? BIT(question->type) : ALL_TYPES;
	uint32_t needs = 0;

	for (enum endpoint_type type = 0; type < ENDPOINT_TYPE_COUNT; type++) {
		selection_compile(&selections[type], answer->rule_ops, &answer->config,
				  answer->applies, provider, type);
		needs |= needs_of_selecting(answer);
	}
	for (enum endpoint_type type = ENDPOINT_TYPE_COUNT; type--;) {
		uint64_t alike = 0;

		if (!(left & BIT(type)))
			continue;
		for (enum endpoint_type other = 0; other < ENDPOINT_TYPE_COUNT; other++) {
			if (!memcmp(&selections[type], &selections[other], sizeof(selections[0])))
				alike |= left & BIT(other);
		}
		left &= ~alike;
		printf("\nShims for %s", title);
		print_safely(provider);
		print_types(alike);
		print_slots(&selections[type]);
		print_support(&selections[type], needs);
	}
}

static void print_each_provider(const struct question *question, struct answer *answer)
{
	for (size_t i = 0; i < answer->provider_count; i++) {
		char buffer[CONFIG_MAX_LINE + 1];
		struct text name = TEXT_IN(buffer);

		text_add_bytes(&name, answer->providers[i].start, answer->providers[i].length);
		print_provider(question, answer, text_string(&name), "provider ");
	}
	print_provider(question, answer, "",
		       answer->provider_count ? "a provider that no rule names" : "any provider");
	if (answer->has_more_providers)
		puts("\nThe rules name more providers: ask about one with --provider.");
	else if (answer->provider_count > 1)
		puts("\nA layered provider gets the rules of each layer: try --provider 'tcp;ofi_rxm'.");
}

/* With no domain asked about, the lists hold every slot that gets a shim in some domain. */
static bool takes_domain(const struct question *question, const struct rule *rule)
{
	if (question->domain)
		return !rule_rejects_domain(rule, question->domain);
	return !rule_has_need(rule, NEED_HIDING) || !rule_selector_text(rule, "domain");
}

static void print_answer(const struct question *question, struct answer *answer)
{
	bool any_applies = false;

	print_identity(&question->identity);
	puts(answer->config.rule_count ? "\nRules:" : "\nThere are no rules.");
	for (size_t i = 0; i < answer->config.rule_count; i++) {
		const struct rule *rule = &answer->config.rules[i];
		const char *providers = rule_selector_text(rule, "provider");
		const bool matches = print_rule(question, rule);

		answer->applies[i] = !rule_rejects_process(rule, &question->identity) &&
				     takes_domain(question, rule);
		any_applies |= matches;
		if (matches && providers)
			note_providers(answer, providers);
	}
	if (!any_applies)
		puts("\nNo rule matches, so no slot gets a shim.");
	else if (question->provider)
		print_provider(question, answer, question->provider, "provider ");
	else
		print_each_provider(question, answer);
}

static int explain(const struct question *question)
{
	struct config_sources sources = config_sources_from_environment();
	struct answer *answer = calloc(1, sizeof(*answer));

	if (!answer) {
		tell("out of memory");
		return EXIT_FAILURE;
	}
	rule_options_apply(&question->rules, &sources);
	const bool is_valid = check_config(&answer->config, &sources);

	if (is_valid)
		print_answer(question, answer);
	config_free(&answer->config);
	free(answer);
	return is_valid ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int explain_main(int argc, char **argv)
{
	struct question question = { .identity.rank = -1 };
	int status = parse_options(&question, argc, argv);

	if (!status)
		status = explain(&question);
	free(question.rules.lines);
	return status;
}

const struct command explain_command = {
	.name = "explain",
	.synopsis = "[-c FILE] [-e RULE]... PROGRAM [--provider P] [--endpoint T] [--rank N]",
	.summary = "show which rules match a program, and which slots get shims",
	.help = "Says for each rule whether it matches PROGRAM, or which selector does not, and lists\n"
		"the functions that get shims. Without --provider or --endpoint there is a list for\n"
		"each case that the rules tell apart. env= is matched against this environment.\n"
		"\n"
		"  -c, --config FILE  read rules from FILE, in place of LFI_CONFIG\n"
		"  -e, --rule RULE    add a one-line rule, in place of LFI_RULES\n"
		"  --provider P       the provider's whole name, such as 'tcp;ofi_rxm'\n"
		"  --endpoint T       msg, rdm or dgram; none for objects with no type, such as fabrics\n"
		"  --domain NAME      the domain's name, such as mlx5_0 (default: any that a rule takes)\n"
		"  --rank N           the process's rank (default: it has none)\n"
		"  --host NAME        its host (default: this one)\n"
		"  --cmdline TEXT     its whole command line (default: PROGRAM)\n"
		"\n"
		"Ends with 0, with 1 if the rules have errors, or with 2 for bad usage.\n",
	.run = explain_main,
};
