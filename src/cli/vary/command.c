/* lfi vary */
#include <getopt.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "cli/check.h"
#include "cli/executable.h"
#include "cli/message.h"
#include "cli/mpi_job.h"
#include "cli/runs.h"
#include "cli/vary/measure.h"
#include "cli/vary/reached.h"
#include "cli/vary/report.h"
#include "cli/vary/rules.h"

#define DEFAULT_REPEAT 3
#define MAX_REPEAT 1000
/* An exit status that is none: the command goes on. */
#define GO_ON (-1)

struct vary_request {
	struct rule_options rules;
	char *values; /* a copy of KEY=V1,V2,..., which the study's strings are cut from */
	char file[PATH_MAX];
	bool (*report)(const struct study *study);
	struct study study;
};

static int out_of_memory(void)
{
	tell("out of memory");
	return EXIT_LFI_FAILED;
}

static int take_option(struct vary_request *request, int letter, char **argv)
{
	uint64_t *repeat = &request->study.repeat;

	switch (letter) {
	case 'c':
	case 'e':
		return rule_options_take(&request->rules, &vary_command, letter, optarg) ?: GO_ON;
	case 'r':
		if (parse_number(span_of(optarg), repeat) || !*repeat || *repeat > MAX_REPEAT)
			return usage_error(&vary_command,
					   "--repeat takes a number from 1 to %d, not '%s'",
					   MAX_REPEAT, optarg);
		return GO_ON;
	case 'f':
		if (span_is(span_of(optarg), "text"))
			request->report = study_report_text;
		else if (span_is(span_of(optarg), "html"))
			request->report = study_report_html;
		else if (span_is(span_of(optarg), "json"))
			request->report = study_report_json;
		else
			return usage_error(
				&vary_command,
				"there is no format '%s'; the formats are text, json, html",
				optarg);
		return GO_ON;
	default:
		return option_error(&vary_command, letter, argv);
	}
}

static bool is_assignment(const char *argument)
{
	const char *end = argument;

	while (is_name_character(*end))
		end++;
	return end > argument && *end == '=';
}

static int take_values(struct vary_request *request, const char *argument)
{
	struct study *study = &request->study;
	size_t count = 1;
	char *rest;

	if (request->values)
		return usage_error(&vary_command, "vary takes one option, and '%s' is a second",
				   argument);
	if (strpbrk(argument, "'\"\r\n"))
		return usage_error(&vary_command, "a value cannot have a quote or a line break");
	for (const char *at = argument; *at; at++)
		count += *at == ',';
	rest = request->values = strdup(argument);
	study->points = calloc(count, sizeof(*study->points));
	if (!rest || !study->points)
		return out_of_memory();
	study->key = strsep(&rest, "=");
	while (rest) {
		const char *value = strsep(&rest, ",");

		if (!span_trim(span_of(value)).length)
			return usage_error(&vary_command, "'%s' has an empty value", argument);
		study->points[study->point_count++].value = value;
	}
	return GO_ON;
}

static int parse_arguments(struct vary_request *request, int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "rule", required_argument, NULL, 'e' },
		{ "repeat", required_argument, NULL, 'r' },
		{ "format", required_argument, NULL, 'f' },
		{ 0 },
	};
	int status = GO_ON;

	while (status == GO_ON) {
		const int before = optind;
		const int letter = getopt_long(argc, argv, "+:c:e:r:f:", options, NULL);

		if (letter != -1)
			status = take_option(request, letter, argv);
		else if (optind == before && optind < argc && is_assignment(argv[optind]))
			status = take_values(request, argv[optind++]);
		else
			break;
	}
	if (status != GO_ON)
		return status;
	if (!request->rules.lines || !last_rule(request->rules.lines).start)
		return usage_error(&vary_command, "there is no rule to vary; give one with -e");
	if (!request->values)
		return usage_error(&vary_command,
				   "there is nothing to vary; give values, as in latency=0,1ms");
	if (optind == argc)
		return usage_error(&vary_command, "there is no command to run");
	request->study.command = argv + optind;
	return GO_ON;
}

static const char *why_unfit(const struct config *config)
{
	if (config->settings.disable)
		return "LFI_DISABLE is set, so no rule would fire";
	return config->rule_count ? NULL : "there is no rule to vary";
}

/* The rules are checked without the counting one, which is not the user's concern. */
static int prepare_point(struct study *study, struct point *point, struct config_sources sources)
{
	const char *cause = "the rules have errors";
	struct config config;

	sources.want_warnings = point == study->points;
	if (check_config(&config, &sources))
		cause = why_unfit(&config);
	if (!cause) {
		study->rule_index = config.rule_count - 1;
		study->only_transmits &=
			rule_selects_only_transmits(&config.rules[study->rule_index]);
		study->is_mpi = is_watched_mpi_job(study->command, &config);
	}
	config_free(&config);
	if (cause) {
		tell("with %s=%s %s; '%s' was not run", study->key, point->value, cause,
		     study->command[0]);
		return EXIT_USAGE;
	}
	point->times_ns = calloc(study->repeat, sizeof(*point->times_ns));
	if (point->times_ns && asprintf(&point->rules, "%s\n%s", sources.lines, COUNTING_RULE) >= 0)
		return GO_ON;
	point->rules = NULL;
	return out_of_memory();
}

static int prepare_points(struct vary_request *request)
{
	const char *lines = request->rules.lines;
	const struct span rule = last_rule(lines), before = { lines, (size_t)(rule.start - lines) };
	struct config_sources sources = config_sources_from_environment();
	struct study *study = &request->study;
	int status = GO_ON;

	sources.use_variables = true;
	rule_options_apply(&request->rules, &sources);
	if (sources.file && !make_absolute(sources.file, request->file))
		return EXIT_LFI_FAILED;
	study->config = sources.file ? request->file : NULL;
	study->only_transmits = true;
	study->rule = rule_without(rule, study->key);
	if (!study->rule)
		return out_of_memory();
	for (size_t i = 0; status == GO_ON && i < study->point_count; i++) {
		char *varied = rule_with(before, study->rule, study->key, study->points[i].value);

		sources.lines = varied;
		status =
			varied ? prepare_point(study, &study->points[i], sources) : out_of_memory();
		free(varied);
	}
	return status;
}

static int measure_and_report(void *subject)
{
	struct vary_request *request = subject;
	struct study *study = &request->study;
	int status = study_measure(study) ? study_has_failure(study) : EXIT_LFI_FAILED;

	if ((study_baseline(study) || study_has_failure(study)) && !request->report(study)) {
		tell("there is not enough memory for the report");
		status = EXIT_LFI_FAILED;
	}
	if (!study->interruption)
		return status;
	fflush(stdout);
	return end_like_child(W_EXITCODE(0, study->interruption));
}

static int vary_main(int argc, char **argv)
{
	struct vary_request request = { .report = study_report_text,
					.study.repeat = DEFAULT_REPEAT };
	int status = parse_arguments(&request, argc, argv);

	if (status == GO_ON)
		status = prepare_points(&request);
	if (status == GO_ON)
		status = launch_in_worker(measure_and_report, &request);
	study_free(&request.study);
	free(request.values);
	free(request.rules.lines);
	return status;
}

const struct command vary_command = {
	.name = "vary",
	.synopsis =
		"[-c FILE] -e RULE KEY=V1,V2,... [--repeat N] [--format text|json|html] -- CMD...",
	.summary = "time a command for each value of a rule's option",
	.help = "Runs CMD with KEY=V1 in the last rule, then with KEY=V2, and so on, in rounds.\n"
		"Prints the median run time of each value, its spread, its slowdown against the\n"
		"first, and what share of the transfers the rule reached. CMD gets no input, and\n"
		"the end of its output is shown only if it fails.\n"
		"\n"
		"  -c, --config FILE    read more rules from FILE, in place of LFI_CONFIG\n"
		"  -e, --rule RULE      add a one-line rule; KEY replaces any KEY of the last\n"
		"  -r, --repeat N       run each value N times; the default is 3\n"
		"  -f, --format FORMAT  text (the default), json or html\n"
		"\n"
		"Ends with 1 if a run failed, 2 for bad usage, and 125 if CMD could not be run.\n"
		"\n"
		"  lfi vary -e '* * * * link' latency=0,100us,1ms -- mpirun -np 2 ./app\n",
	.run = vary_main,
};
