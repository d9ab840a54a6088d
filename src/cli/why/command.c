/* lfi why */
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/gather.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "cli/why/replay.h"
#include "cli/why/second_look.h"
#include "output/emitter.h"
#include "output/finding_totals.h"
#include "output/unicode.h"
#include "output/verdict/verdict.h"

static int judge(const struct job *job, bool as_json)
{
	struct page page = { .stream = stdout, .job = job, .options.utf8 = environment_is_utf8() };
	struct job_verdict verdict;
	struct replay replay;
	bool is_healthy;

	if (job->out_of_memory || !verdict_find(&verdict, job)) {
		tell("there is not enough memory for a verdict");
		return EXIT_FAILURE;
	}
	verdict_admit_limits(&verdict);
	if (verdict.kind == WHY_NO_PROVIDER) {
		replay_refusal(verdict.asker, &replay);
		no_provider_add_replay(&verdict, &replay);
	}
	verdict_weigh_findings(&verdict, job);
	if (as_json)
		emit_json(stdout, verdict_emit, &verdict);
	else
		verdict_print(&page, &verdict);
	if (!as_json && count_findings(job))
		print_findings(&page);
	is_healthy = verdict.kind == WHY_NONE;
	verdict_free(&verdict);
	return is_healthy ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* The run of the process that began last, if there are others; to free(). */
static char *latest_of_several_runs(const struct job *job)
{
	const struct process *latest = job->processes;
	bool has_several = false;

	for (size_t i = 1; i < job->process_count; i++) {
		has_several |= job->processes[i].run_id != latest->run_id;
		latest = job->processes[i].opened_ns > latest->opened_ns ? &job->processes[i]
									 : latest;
	}
	return has_several ? strdup(latest->run_id) : NULL;
}

static int judge_paths(const char *const *paths, size_t count, bool as_json)
{
	struct job job = { 0 };
	char *run_id;
	int status;

	gather_results(&job, paths, count);
	run_id = latest_of_several_runs(&job);
	if (run_id) {
		tell("the files are of several runs; this is about the latest");
		job_free(&job);
		job.run_id = run_id;
		gather_results(&job, paths, count);
	}
	look_again_if_stuck(&job, paths, count);
	status = job.skipped_count && !job.process_count ? EXIT_FAILURE : judge(&job, as_json);
	job_free(&job);
	free(run_id);
	return status;
}

static int why_main(int argc, char **argv)
{
	static const struct option known[] = { { "format", required_argument, NULL, 'f' }, { 0 } };
	char folder[PATH_MAX];
	bool as_json = false;
	int letter;

	while ((letter = getopt_long(argc, argv, ":f:", known, NULL)) != -1) {
		if (letter != 'f')
			return option_error(&why_command, letter, argv);
		as_json = strcasecmp(optarg, "json") == 0;
		if (!as_json && strcasecmp(optarg, "text") != 0)
			return usage_error(&why_command,
					   "there is no format '%s'; the formats are text, json",
					   optarg);
	}
	if (optind < argc)
		return judge_paths((const char *const *)argv + optind, (size_t)(argc - optind),
				   as_json);
	return choose_folder(folder) ? judge_paths(&(const char *){ folder }, 1, as_json)
				     : EXIT_FAILURE;
}

const struct command why_command = {
	.name = "why",
	.synopsis = "[--format text|json] [DIR|FILE]...",
	.summary = "say why a job hangs or failed",
	.help = "Gives a verdict on a job. Without DIR or FILE, it reads the folder of the latest\n"
		"`lfi run`, else the default folder. Of a hang, it says who waits for whom and\n"
		"where; that needs `track` and `profile`, which `lfi run` has by default.\n"
		"If fi_getinfo found no provider, it makes that call again and names the fewest\n"
		"hints and filters to give up.\n"
		"\n"
		"  -f, --format FORMAT  text (the default) or json\n"
		"\n"
		"The exit status is 0 for the verdict `none`, and else 1.\n",
	.run = why_main,
};
