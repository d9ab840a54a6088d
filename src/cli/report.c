/* lfi report */
#include <getopt.h>
#include <stdlib.h>
#include <strings.h>

#include "cli/gather.h"
#include "cli/message.h"
#include "cli/runs.h"
#include "cli/why/second_look.h"
#include "output/format.h"
#include "output/unicode.h"

static const struct report_format *find_format(const char *name)
{
	char buffer[128];
	struct text known = TEXT_IN(buffer);

	for (size_t i = 0; i < report_format_count; i++) {
		if (strcasecmp(report_formats[i].name, name) == 0)
			return &report_formats[i];
		text_add(&known, i ? ", " : "");
		text_add(&known, report_formats[i].name);
	}
	usage_error(&report_command, "there is no format '%s'; the formats are %s", name,
		    text_string(&known));
	return NULL;
}

static int write_report(const struct report_format *format, const struct report_options *options,
			const char *const *paths, size_t count)
{
	struct job job = { 0 };
	bool complete;

	gather_results(&job, paths, count);
	if (format->write == report_text || format->write == report_html)
		look_again_if_stuck(&job, paths, count);
	complete = format->write(stdout, &job, options);
	if (!complete)
		tell("there is not enough memory for the report");
	complete = complete && !job.skipped_count;
	job_free(&job);
	return complete ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int report_main(int argc, char **argv)
{
	static const struct option known[] = {
		{ "all", no_argument, NULL, 'a' },
		{ "format", required_argument, NULL, 'f' },
		{ 0 },
	};
	struct report_options options = { .utf8 = environment_is_utf8() };
	const struct report_format *format = &report_formats[0];
	char folder[PATH_MAX];
	int letter;

	while ((letter = getopt_long(argc, argv, ":af:", known, NULL)) != -1) {
		if (letter == 'a')
			options.all = true;
		else if (letter == 'f')
			format = find_format(optarg);
		else
			return option_error(&report_command, letter, argv);
		if (!format)
			return EXIT_USAGE;
	}
	options.source = optind == argc	      ? folder
			 : argc - optind == 1 ? argv[optind]
					      : "those folders";
	if (optind < argc)
		return write_report(format, &options, (const char *const *)argv + optind,
				    (size_t)(argc - optind));
	if (!choose_folder(folder))
		return EXIT_FAILURE;
	return write_report(format, &options, &(const char *){ folder }, 1);
}

const struct command report_command = {
	.name = "report",
	.synopsis = "[--format text|html|json|yaml|csv|prometheus] [--all] [DIR|FILE]...",
	.summary = "merge the results of running or ended processes",
	.help = "Merges result files and prints the report. Without DIR or FILE, it reads the\n"
		"folder of the latest `lfi run`, else the default folder.\n"
		"\n"
		"  -f, --format FORMAT  text (the default), html, json, yaml, csv or prometheus\n"
		"  -a, --all            give every process, op, rule and peer a line of its own\n"
		"\n"
		"`lfi report -f html >report.html` makes one page, which needs no network.\n"
		"A file that cannot be read is named and skipped, and the exit status is 1.\n",
	.run = report_main,
};
