/* lfi run */
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/check.h"
#include "cli/gather.h"
#include "cli/launch.h"
#include "cli/message.h"
#include "cli/mpi_job.h"
#include "cli/open_mpi.h"
#include "cli/preload.h"
#include "cli/ranks.h"
#include "cli/reach.h"
#include "cli/runs.h"
#include "output/finding_totals.h"
#include "output/report.h"
#include "output/unicode.h"
#include "output/verdict/verdict.h"
#include "results/layout.h"
#include "rules/default_file.h"
#include "rules/match.h"

#define DEFAULT_RULE "* * * * count,track,profile"

struct run {
	struct rule_options rules;
	const char *output_option;
	bool quiet;
	int error_status; /* 0 without --error-exitcode */
	bool gave_help;
	char **command;
	enum role role;

	struct config_sources sources;
	struct config config;
	bool has_no_rules; /* of the user's */
	char file[PATH_MAX];
	char folder[PATH_MAX];
	char id[RUN_ID_SIZE];
};

static bool set_once(const char **value, int letter)
{
	if (*value || !*optarg) {
		usage_error(&run_command, "option '-%c' %s", letter,
			    *value ? "is given twice" : "has an empty value");
		return false;
	}
	*value = optarg;
	return true;
}

static bool take_error_status(struct run *run)
{
	uint64_t number;

	if (parse_number(span_of(optarg), &number) || number > UINT8_MAX) {
		usage_error(&run_command, "--error-exitcode takes a status from 0 to 255, not '%s'",
			    optarg);
		return false;
	}
	if (number && run->role != ROLE_ALONE) {
		usage_error(&run_command, "--error-exitcode needs the whole job's results: put "
					  "`lfi run` before the launcher");
		return false;
	}
	run->error_status = (int)number;
	return true;
}

static bool take_option(struct run *run, int letter, char **argv)
{
	switch (letter) {
	case 'c':
	case 'e':
		return rule_options_take(&run->rules, &run_command, letter, optarg) == 0;
	case 'o':
		return set_once(&run->output_option, letter);
	case 'x':
		return take_error_status(run);
	case 'q':
		run->quiet = true;
		return true;
	default:
		run->gave_help = option_error(&run_command, letter, argv) == 0;
		return false;
	}
}

static bool parse_options(struct run *run, int argc, char **argv)
{
	static const struct option options[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "rule", required_argument, NULL, 'e' },
		{ "output", required_argument, NULL, 'o' },
		{ "error-exitcode", required_argument, NULL, 'x' },
		{ "quiet", no_argument, NULL, 'q' },
		{ 0 },
	};
	int letter;

	while ((letter = getopt_long(argc, argv, "+:c:e:o:q", options, NULL)) != -1)
		if (!take_option(run, letter, argv))
			return false;
	if (optind == argc) {
		usage_error(&run_command, "there is no command to run");
		return false;
	}
	run->command = argv + optind;
	return true;
}

static bool load_rules(struct run *run)
{
	config_free(&run->config);
	if (check_config(&run->config, &run->sources))
		return true;
	tell("the rules have errors, so '%s' was not run", run->command[0]);
	return false;
}

/* Errors name the sources as the user gave them. */
static bool check_rules(struct run *run)
{
	run->sources = config_sources_from_environment();
	run->sources.use_variables = true;
	rule_options_apply(&run->rules, &run->sources);
	run->sources.want_warnings = run->role != ROLE_OTHER_RANK;
	return load_rules(run);
}

/* Loads the rules again as the command's processes will, so that they have the same names. */
static bool reload_rules(struct run *run)
{
	struct config_sources *sources = &run->sources;

	run->has_no_rules = !run->config.rule_count;
	if (run->has_no_rules) {
		/* Lines replace the default file, whose settings should still hold. */
		if (!sources->file && !sources->lines && access(default_file(), R_OK) == 0)
			sources->file = default_file();
		sources->lines = DEFAULT_RULE;
	}
	if (sources->file) {
		if (!make_absolute(sources->file, run->file))
			return false;
		sources->file = run->file;
	}
	sources->want_warnings = false;
	return load_rules(run);
}

static bool prepare_output(struct run *run)
{
	const char *given = run->output_option ? run->output_option : run->config.settings.output;
	char parent[PATH_MAX], fresh[PATH_MAX + sizeof(RUN_FOLDER_PREFIX) + RUN_ID_SIZE];

	if (run->role == ROLE_ALONE)
		new_run_id(run->id);
	if (given)
		return prepare_folder(given, run->folder);
	if (!prepare_default_folder(parent))
		return false;
	snprintf(fresh, sizeof(fresh), "%s/" RUN_FOLDER_PREFIX "%s", parent, run->id);
	return prepare_folder(fresh, run->folder);
}

/* Every file lists every rule. With no file, only the config can tell which there were. */
static void add_configured_rules(struct job *job, const struct config *config)
{
	for (size_t i = 0; i < config->rule_count; i++) {
		const struct rule *rule = &config->rules[i];
		struct job_rule *added = job_rule(job, rule->name, rule->place, "");

		if (!added)
			job->out_of_memory = true;
		else
			added->flags |=
				(rule_selector_text(rule, "provider") ? RULE_PICKS_PROVIDER : 0) |
				(rule_names_only_memory(rule) ? RULE_ONLY_MEMORY : 0);
	}
}

static void print_report(const struct run *run, struct job *job)
{
	const struct report_options options = { .utf8 = environment_is_utf8() };
	char *report;

	if (!job->process_count && !job->skipped_count && !run->has_no_rules)
		add_configured_rules(job, &run->config);
	job->is_mpi_without_libfabric =
		!job->process_count && is_watched_mpi_job(run->command, &run->config);
	report = report_text_string(job, &options);
	if (report)
		fprintf(stderr, "\n%s\n", report);
	else
		tell("there is not enough memory for the report");
	if (job->process_count)
		tell("the results are in %s", run->folder);
	free(report);
}

static bool job_has_failure(const struct job *job)
{
	struct job_verdict verdict;
	bool has_failure =
		!verdict_find(&verdict, job) ||
		(verdict.kind != WHY_NONE && verdict.kind != WHY_UNKNOWN && !verdict.is_injected);

	verdict_free(&verdict);
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].warning_count; j++)
			has_failure |= !strncmp(job->processes[i].warnings[j], WARNING_UNMAPPED,
						strlen(WARNING_UNMAPPED));
	return has_failure;
}

/* Returns whether --error-exitcode replaces the command's @status. */
static bool conclude(const struct run *run, int status)
{
	const char *folder = run->folder;
	struct job job = { .run_id = run->id };
	bool is_error;

	gather_results(&job, &folder, 1);
	if (!run->quiet)
		print_report(run, &job);
	/* A finding often ends in a crash. But after Ctrl-C, the shell's script must stop too. */
	if (WIFSIGNALED(status))
		is_error = count_findings(&job) && WTERMSIG(status) != SIGINT;
	else
		is_error = count_findings(&job) || job_has_failure(&job);
	job_free(&job);
	return is_error;
}

static bool uses_default_folder(const struct run *run)
{
	return !run->output_option && !run->config.settings.output;
}

static bool sees_error_entries(const struct config *config)
{
	for (size_t i = 0; i < config->rule_count; i++)
		if (rule_has_need(&config->rules[i], NEED_FOLLOWING) ||
		    op_mask_has(&config->rules[i].ops, OP_cq_readerr))
			return true;
	return false;
}

/* No rank knows when the others have ended, so none can report. */
static int become_rank(const struct run *run, const struct launch *launch)
{
	if (run->role == ROLE_OTHER_RANK)
		return launch_in_place(launch);
	remember_latest_run(run->folder);
	if (run->config.settings.disable)
		tell("LFI_DISABLE is set, so nothing is intercepted");
	else if (!run->quiet)
		tell("for the report of all ranks%s: lfi report %s",
		     uses_default_folder(run)
			     ? " on this host (for more hosts, give -o a shared folder)"
			     : "",
		     run->folder);
	return launch_in_place(launch);
}

static int run_and_report(const struct run *run, const char *preload)
{
	const struct launch launch = { .command = run->command,
				       .preload = preload,
				       .config = run->sources.file,
				       .rules = run->sources.lines,
				       .output = run->folder,
				       .run_id = run->id };
	pid_t child;
	int status;

	if (run->role != ROLE_OTHER_RANK)
		reach_warn(run->command[0]);
	if (run->error_status && !sees_error_entries(&run->config))
		tell("--error-exitcode will miss posts that fail later: no rule has `track`, or the ops `cq`");
	if (run->role != ROLE_ALONE)
		return become_rank(run, &launch);
	status = launch_start(&launch, &child);
	if (status) {
		if (uses_default_folder(run))
			rmdir(run->folder);
		return status;
	}
	remember_latest_run(run->folder);
	status = launch_wait(child);
	if (run->config.settings.disable)
		tell("LFI_DISABLE is set, so nothing was intercepted");
	else if ((!run->quiet || run->error_status) && conclude(run, status) && run->error_status)
		return run->error_status;
	return end_like_child(status);
}

static int run_main(int argc, char **argv)
{
	struct run run = { 0 };
	int status = EXIT_LFI_FAILED;
	char *preload = NULL;

	if (argc > 2 && strcmp(argv[1], OPEN_MPI_RANK_OPTION) == 0)
		return open_mpi_become_rank(argv + 2);
	run.role = find_role(run.id);
	if (parse_options(&run, argc, argv) && check_rules(&run) && reload_rules(&run))
		preload = preload_value();
	if (preload && prepare_output(&run))
		status = run_and_report(&run, preload);
	free(preload);
	free(run.rules.lines);
	config_free(&run.config);
	return run.gave_help ? EXIT_SUCCESS : status;
}

const struct command run_command = {
	.name = "run",
	.synopsis = "[-c FILE] [-e RULE]... [-o DIR] [-q] [--error-exitcode N] -- CMD...",
	.summary = "run a command under some rules, and report on it",
	.help = "Checks the rules, runs CMD with the library preloaded, and prints the merged\n"
		"report to stderr. With no rule anywhere, it counts, tracks and profiles.\n"
		"As a rank of mpirun or srun, it becomes CMD and leaves the report to `lfi report`.\n"
		"\n"
		"  -c, --config FILE  read rules from FILE, in place of LFI_CONFIG\n"
		"  -e, --rule RULE    add a one-line rule, in place of LFI_RULES\n"
		"  -o, --output DIR   keep the result files in DIR\n"
		"  -q, --quiet        print no report\n"
		"  --error-exitcode N end with N after a finding of `validate`, or after a failure\n"
		"                     or a hang that no rule caused\n"
		"\n"
		"Ends as CMD did; or with 125 if lfi failed, 126 if CMD could not be run, and 127\n"
		"if it was not found.\n"
		"\n"
		"  lfi run -e '* * * tagged.send fail-inject when=100' -- mpirun -np 2 ./app\n",
	.run = run_main,
};
