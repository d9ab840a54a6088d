/* lfi set */
#include <getopt.h>
#include <stdio.h>

#include "cli/command.h"
#include "cli/message.h"
#include "cli/steer.h"
#include "output/text/units.h"
#include "rules/keys.h"

#define KEY_LIST "time, latency, jitter, rate and down"

/* In the order of writing: a link comes up last, so that what it holds meets the new values. */
static const struct tunable {
	char name[8];
	size_t offset;
	uint32_t heeded_by; /* enum rule_flag */
	const char *actions;
} tunables[] = {
	{ "time", offsetof(struct tuning, time_ns), RULE_DELAYS, "delay" },
	{ "latency", offsetof(struct tuning, latency_ns), RULE_LINKS, "link" },
	{ "jitter", offsetof(struct tuning, jitter_ns), RULE_DELAYS | RULE_LINKS, "delay or link" },
	{ "rate", offsetof(struct tuning, rate), RULE_LINKS, "link" },
	{ "down", offsetof(struct tuning, down), RULE_LINKS, "link" },
};

struct wish {
	struct tuning values;
	bool is_given[ARRAY_SIZE(tunables)];
};

static void apply(const struct wish *wish, struct tuning *tuning)
{
	for (size_t i = 0; i < ARRAY_SIZE(tunables); i++) {
		const size_t offset = tunables[i].offset;

		if (wish->is_given[i])
			RELEASE((uint64_t *)((char *)tuning + offset),
				*(const uint64_t *)((const char *)&wish->values + offset));
	}
}

static void store_tuning(const struct steering *steering, struct rule_chunk *chunk)
{
	apply(steering->wish, &chunk->tuning);
}

static const char *check_jitter(const struct tuning *tuning, const char *name, uint64_t mean)
{
	static char cause[256];

	if (tuning->jitter_ns <= mean)
		return NULL;
	snprintf(cause, sizeof(cause), "jitter (%s) would be more than %s (%s); set both at once",
		 as_duration(tuning->jitter_ns).text, name, as_duration(mean).text);
	return cause;
}

static const char *why_untunable(const struct steering *steering, const struct process_rule *share)
{
	static char cause[256];
	const struct wish *wish = steering->wish;
	const uint32_t flags = share->rule->flags;
	struct tuning tuning = share->tuning;
	const char *problem = NULL;

	if (!(flags & RULE_DELAYS) && strstr(share->rule->actions, "delay"))
		return "the liblfi there is older than `lfi set`";
	for (size_t i = 0; i < ARRAY_SIZE(tunables); i++) {
		if (!wish->is_given[i] || (flags & tunables[i].heeded_by))
			continue;
		snprintf(cause, sizeof(cause), "%s has no option '%s', which goes with %s",
			 share->rule->actions, tunables[i].name, tunables[i].actions);
		return cause;
	}
	apply(wish, &tuning);
	if (flags & RULE_DELAYS)
		problem = check_jitter(&tuning, "time", tuning.time_ns);
	if (!problem && (flags & RULE_LINKS))
		problem = check_jitter(&tuning, "latency", tuning.latency_ns);
	return problem;
}

static int refuse_key(struct span name)
{
	struct suggestion nearest = { .word = name };

	if (key_named(name))
		return usage_error(&set_command,
				   "%s cannot change while a rule runs; only " KEY_LIST " can",
				   key_named(name)->name);
	for (size_t i = 0; i < ARRAY_SIZE(tunables); i++)
		suggest(&nearest, tunables[i].name);
	if (*nearest.best)
		return usage_error(&set_command, "unknown key " QUOTED "; did you mean '%s'?",
				   SHOW(name), nearest.best);
	return usage_error(&set_command, "unknown key " QUOTED "; the keys are " KEY_LIST,
			   SHOW(name));
}

static int take_assignment(struct wish *wish, const char *argument)
{
	struct span value = span_of(argument);
	const struct span name = span_split(&value, "=");
	struct rule parsed = { .tuning = wish->values };
	const char *problem;
	size_t i = 0;

	if (!value.start)
		return usage_error(&set_command, QUOTED " is not KEY=VALUE", SHOW(name));
	while (i < ARRAY_SIZE(tunables) && !span_is(name, tunables[i].name))
		i++;
	if (i == ARRAY_SIZE(tunables))
		return refuse_key(name);
	if (wish->is_given[i])
		return usage_error(&set_command, "'%s' is given twice", tunables[i].name);
	/* The parsers of these keys report nothing themselves, and so need no load. */
	problem = value.length ? key_named(name)->parse(NULL, &parsed, value) : "it is empty";
	if (problem)
		return usage_error(&set_command, "bad %s " QUOTED ": %s; %s", tunables[i].name,
				   SHOW(value), problem, key_named(name)->help);
	wish->values = parsed.tuning;
	wish->is_given[i] = true;
	return 0;
}

/* A rate has a slash too, but after its equals sign. */
static bool is_folder(const char *argument)
{
	return argument[strcspn(argument, "/=")] != '=';
}

static int set_main(int argc, char **argv)
{
	const int letter = getopt_long(argc, argv, ":", &(struct option){ 0 }, NULL);
	struct wish wish = { 0 };
	const struct steering steering = { .done = "changed",
					   .not_done = "changed",
					   .wish = &wish,
					   .is_all_or_none = true,
					   .why_unfit = why_untunable,
					   .store = store_tuning };
	const char *folder = NULL;

	if (letter != -1)
		return option_error(&set_command, letter, argv);
	if (argc - optind > 2 && is_folder(argv[argc - 1]))
		folder = argv[--argc];
	if (argc - optind < 2)
		return usage_error(&set_command,
				   "set takes the name of a rule, and at least one KEY=VALUE");
	for (int i = optind + 1; i < argc; i++)
		if (take_assignment(&wish, argv[i]))
			return EXIT_USAGE;
	return steer(&steering, argv[optind], folder);
}

const struct command set_command = {
	.name = "set",
	.synopsis = "NAME KEY=VALUE... [DIR]",
	.summary = "change a delay or a link in running processes",
	.help = "Changes time or jitter of a `delay` rule, or latency, jitter, rate or down of a\n"
		"`link` rule. If a key does not fit the rule in some process, nothing is changed.\n" STEERING_HELP
		"Ends with 1 if no process was changed, and 2 for a bad key or value.\n"
		"\n"
		"  lfi set wan latency=80ms rate=100Mbit\n",
	.run = set_main,
};
