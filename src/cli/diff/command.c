/* lfi diff */
#include <getopt.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/diff/compare.h"
#include "cli/diff/report.h"
#include "cli/gather.h"
#include "cli/message.h"
#include "cli/why/second_look.h"
#include "output/html/document.h"
#include "output/unicode.h"

#define EXIT_DIFFERENT 1
#define EXIT_TROUBLE 2

typedef bool comparison_fn(FILE *stream, const struct comparison *comparison);

static bool write_text(FILE *stream, const struct comparison *comparison)
{
	struct page page = { .stream = stream, .options.utf8 = environment_is_utf8() };

	return comparison_print(&page, comparison);
}

static bool write_html(FILE *stream, const struct comparison *comparison)
{
	char title[512];
	struct page page;

	snprintf(title, sizeof(title), "%.200s (A) and %.200s (B)", comparison->runs[SIDE_A].path,
		 comparison->runs[SIDE_B].path);
	page = html_begin(stream, "diff", title);
	comparison_print(&page, comparison);
	return html_end(&page);
}

static bool gather_run(struct job *job, const char *const *path)
{
	gather_results(job, path, 1);
	look_again_if_stuck(job, path, 1);
	if (!job->process_count && !job->skipped_count)
		tell("there are no result files in %s", *path);
	return job->process_count;
}

static int compare_paths(const char *const paths[SIDE_COUNT], comparison_fn *write)
{
	struct job jobs[SIDE_COUNT] = { { 0 } };
	struct comparison comparison = { 0 };
	bool is_sound = true;
	int status;

	for_each_side(side) {
		is_sound &= gather_run(&jobs[side], &paths[side]);
		comparison.runs[side] =
			(struct diff_run){ .path = paths[side], .job = &jobs[side] };
	}
	if (is_sound && !(compare_runs(&comparison) && write(stdout, &comparison))) {
		tell("there is not enough memory for the comparison");
		is_sound = false;
	}
	/* main() says that a write failed, but would make that the status of a difference. */
	if (!is_sound || jobs[SIDE_A].skipped_count || jobs[SIDE_B].skipped_count ||
	    fflush(stdout) != 0 || ferror(stdout))
		status = EXIT_TROUBLE;
	else
		status = comparison.change_count ? EXIT_DIFFERENT : EXIT_SUCCESS;
	comparison_free(&comparison);
	for_each_side(side)
		job_free(&jobs[side]);
	return status;
}

static int diff_main(int argc, char **argv)
{
	static const struct option known[] = { { "format", required_argument, NULL, 'f' }, { 0 } };
	comparison_fn *write = write_text;
	int letter;

	while ((letter = getopt_long(argc, argv, ":f:", known, NULL)) != -1) {
		if (letter != 'f')
			return option_error(&diff_command, letter, argv);
		write = strcasecmp(optarg, "text") == 0	  ? write_text
			: strcasecmp(optarg, "json") == 0 ? comparison_write_json
			: strcasecmp(optarg, "html") == 0 ? write_html
							  : NULL;
		if (!write)
			return usage_error(
				&diff_command,
				"there is no format '%s'; the formats are text, json, html",
				optarg);
	}
	if (argc - optind != SIDE_COUNT)
		return usage_error(&diff_command, "diff takes two folders or result files, not %d",
				   argc - optind);
	return compare_paths((const char *const *)argv + optind, write);
}

const struct command diff_command = {
	.name = "diff",
	.synopsis = "[--format text|json|html] A B",
	.summary = "say what changed between two runs",
	.help = "Compares two runs, each a folder of result files or one file, and ranks what\n"
		"changed: how they ended, errors, slow ranks, faults, provider and variables, time,\n"
		"traffic and waiting. A time stands out from 10% of the shorter run and 250 ms,\n"
		"not counting start-up, and traffic from 5%.\n"
		"\n"
		"  -f, --format FORMAT  text (the default), json or html\n"
		"\n"
		"The exit status is 0 if nothing stands out, 1 if something does, and 2 for trouble.\n"
		"\n"
		"  lfi run -o good -- mpirun -np 4 ./app\n"
		"  lfi run -o bad -- mpirun -np 4 ./app\n"
		"  lfi diff good bad\n",
	.run = diff_main,
};
