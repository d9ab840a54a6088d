/* lfi sweep */
#include <getopt.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actions/list.h"
#include "base/value.h"
#include "cli/check.h"
#include "cli/message.h"
#include "cli/mpi_job.h"
#include "cli/preload.h"
#include "cli/reach.h"
#include "cli/sweep/descendants.h"
#include "cli/sweep/describe.h"
#include "cli/sweep/report.h"

struct request {
	struct sweep sweep;
	bool (*report)(const struct sweep *sweep);
};

static int take_positive(const char *option, number_parser *parse, uint64_t *value)
{
	const char *cause = parse(span_of(optarg), value);

	if (cause || !*value)
		return usage_error(&sweep_command, "%s '%s': %s", option, optarg,
				   cause ? cause : "it must be more than 0");
	return 0;
}

static int take_format(struct request *request)
{
	if (span_is(span_of(optarg), "text"))
		request->report = sweep_report_text;
	else if (span_is(span_of(optarg), "json"))
		request->report = sweep_report_json;
	else
		return usage_error(&sweep_command,
				   "there is no format '%s'; the formats are text, json", optarg);
	return 0;
}

static int take_clean_signals(sigset_t *signals)
{
	for (struct span rest = span_of(optarg); rest.start;) {
		const struct span name = span_trim(span_split(&rest, ","));
		const int number = signal_named(name);

		if (!number)
			return usage_error(
				&sweep_command,
				"--clean: there is no signal '%.*s'; give names such as ABRT,SIGPIPE",
				(int)name.length, name.start);
		sigaddset(signals, number);
	}
	return 0;
}

static int take_option(struct request *request, int letter)
{
	switch (letter) {
	case 'e':
		if (request->sweep.rule)
			return usage_error(&sweep_command, "a sweep takes one rule");
		request->sweep.rule = optarg;
		return 0;
	case 't':
		return take_positive("--timeout", parse_duration, &request->sweep.timeout_ns);
	case 'm':
		return take_positive("--max", parse_number, &request->sweep.max);
	case 'c':
		return take_clean_signals(&request->sweep.excuses.clean_signals);
	default:
		return take_format(request);
	}
}

static const char *why_unfit(const struct config *config)
{
	if (config->settings.disable)
		return "LFI_DISABLE is set, so no rule would fire";
	if (config->rule_count != 1)
		return "a sweep takes one rule";
	if (!rule_has_need(config->rules, NEED_FAULT | NEED_LINK))
		return "the rule needs a fault action: fail-inject, drop, delay, link, corrupt or kill";
	if (config->rules->conditions & (IF_WHEN | IF_PROBABILITY))
		return "the sweep chooses the call, so the rule cannot have when= or probability=";
	return config->rules->armed ? NULL : "the rule has armed=no, so it would never fire";
}

static bool takes_when(const struct sweep *sweep)
{
	char *rule = sweep_rule_at(sweep, 1);
	struct config config;
	bool takes;

	if (!rule)
		return false;
	config_load(&config, &(struct config_sources){ .lines = rule });
	takes = config.rule_count == 1 && (config.rules->conditions & IF_WHEN);
	config_free(&config);
	free(rule);
	return takes;
}

/* A read over a link takes a round trip. Each term is cut, so that the sum cannot wrap. */
static uint64_t longest_delay(const struct rule *rule)
{
	const struct tuning *tuning = &rule->tuning;
	const uint64_t most = UINT64_MAX / 8;
	const uint64_t crossings = rule_has_need(rule, NEED_LINK) ? 2 : 1;
	const uint64_t outage = tuning->down && (rule->conditions & IF_FOR) ? rule->for_ns : 0;

	return MIN(tuning->time_ns, most) + MIN(outage, most) +
	       crossings * (MIN(tuning->latency_ns, most) + MIN(tuning->jitter_ns, most));
}

static bool check_rule(struct sweep *sweep)
{
	struct config_sources sources = { .use_variables = true };
	const char *cause = "the rule has errors";
	struct config config;

	rule_options_apply(&(struct rule_options){ .lines = (char *)sweep->rule }, &sources);
	if (check_config(&config, &sources))
		cause = why_unfit(&config);
	if (!cause && !takes_when(sweep))
		cause = "when= cannot be added to the rule: take the comment or separator off its end";
	if (cause) {
		usage_error(&sweep_command, "%s", cause);
	} else {
		sweep->delay_ns = longest_delay(config.rules);
		sweep->corrupts = config.rules->actions & actions_with_option("offset");
		diagnosis_write_rule(sweep->diagnosis_rule, config.rules);
	}
	sweep->is_mpi = is_watched_mpi_job(sweep->command, &config);
	config_free(&config);
	return !cause;
}

static int sweep_and_report(void *subject)
{
	struct request *request = subject;
	struct sweep *sweep = &request->sweep;
	char *preload = preload_value();
	int status = EXIT_LFI_FAILED;

	sweep->preload = preload;
	reach_warn(sweep->command[0]);
	if (preload && descendants_adopt())
		sweep_run(sweep);
	if (sweep->runs && !request->report(sweep))
		tell("there is not enough memory for the report");
	else if (sweep_count(sweep, OUTCOME_CRASH) || sweep_count(sweep, OUTCOME_HANG))
		status = EXIT_FAILURE;
	else if (sweep->runs && sweep_count(sweep, OUTCOME_UNDELIVERED) == sweep->runs)
		tell("no fault was delivered, so the sweep tested nothing");
	else if (*sweep->doubtful)
		tell("cannot tell whether %s crashed: it never calls exit(), and lfi cannot learn how it ends; let it exit, or run it on this host with ptrace allowed",
		     sweep->doubtful);
	else if (sweep->end != SWEEP_FAILED)
		status = EXIT_SUCCESS;
	sweep_free(sweep);
	free(preload);
	if (!sweep->interruption)
		return status;
	fflush(stdout);
	return end_like_child(W_EXITCODE(0, sweep->interruption));
}

static int sweep_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "rule", required_argument, NULL, 'e' },
		{ "timeout", required_argument, NULL, 't' },
		{ "max", required_argument, NULL, 'm' },
		{ "clean", required_argument, NULL, 'c' },
		{ "format", required_argument, NULL, 'f' },
		{ 0 },
	};
	struct request request = { .sweep.max = UINT64_MAX, .report = sweep_report_text };
	int letter;

	while ((letter = getopt_long(argc, argv, "+:e:t:m:f:", options, NULL)) != -1) {
		if (letter == '?' || letter == ':')
			return option_error(&sweep_command, letter, argv);
		if (take_option(&request, letter))
			return EXIT_USAGE;
	}
	if (!request.sweep.rule)
		return usage_error(&sweep_command, "there is no rule to sweep; give one with -e");
	if (optind == argc)
		return usage_error(&sweep_command, "there is no command to run");
	request.sweep.command = argv + optind;
	return check_rule(&request.sweep) ? launch_in_worker(sweep_and_report, &request)
					  : EXIT_USAGE;
}

const struct command sweep_command = {
	.name = "sweep",
	.synopsis =
		"-e RULE [--timeout T] [--max N] [--clean SIGNAL,...] [--format text|json] -- CMD...",
	.summary = "fault each call in turn, to find crashes and hangs",
	.help = "Runs CMD without the fault, and then with when=1, when=2, ... added to RULE until\n"
		"it no longer fires. Sorts the runs as survived, clean error, crash, hang or fault\n"
		"not delivered, names the op and its callers, and prints a command that reproduces\n"
		"each finding. A crash of any process that RULE matches counts, and so does a\n"
		"sanitizer's report; the signal that a `kill` rule sends does not.\n"
		"\n"
		"  -e, --rule RULE      a one-line rule with a fault action, and no when=\n"
		"  -t, --timeout T      a run that takes longer hangs; by default 10 times the run\n"
		"                       without the fault, and at least 5s\n"
		"  -m, --max N          stop after call N\n"
		"  --clean SIGNAL,...   count these signals, such as ABRT, as clean errors\n"
		"  -f, --format FORMAT  text (the default) or json\n"
		"\n"
		"Ends with 1 after a crash or a hang, 2 for bad usage, and 125 if CMD fails without\n"
		"the fault, the rule never fires, no fault is delivered or a crash could go unseen.\n"
		"\n"
		"  lfi sweep -e '* * * mr fail-inject error=ENOMEM' -- ./app\n",
	.run = sweep_main,
};
