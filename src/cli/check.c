/* lfi check */
#include "cli/check.h"

#include <getopt.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/message.h"
#include "output/unicode.h"

int rule_options_take(struct rule_options *options, const struct command *command, int letter,
		      const char *value)
{
	char *joined;

	if (letter == 'c') {
		if (options->file)
			return usage_error(command, "%s takes one config file", command->name);
		options->file = value;
		return *value ? 0 : usage_error(command, "the config file's name is empty");
	}
	if (asprintf(&joined, "%s%s%s", options->lines ? options->lines : "",
		     options->lines ? "\n" : "", value) < 0) {
		tell("out of memory");
		return EXIT_FAILURE;
	}
	free(options->lines);
	options->lines = joined;
	return 0;
}

void rule_options_apply(const struct rule_options *options, struct config_sources *sources)
{
	sources->want_warnings = true;
	if (options->file)
		sources->file = options->file;
	if (options->lines) {
		sources->lines = options->lines;
		/* The library names them so too, so messages agree with the report. */
		sources->lines_label = "LFI_RULES";
	}
}

bool check_config(struct config *config, const struct config_sources *sources)
{
	config_load(config, sources);
	if (config->warnings)
		fputs(config->warnings, stderr);
	if (config->error_count)
		fputs(config->errors ? config->errors : "lfi: out of memory\n", stderr);
	return !config->error_count;
}

void print_safely(const char *string)
{
	char buffer[4 * CONFIG_MAX_LINE + 1];
	struct text text = TEXT_IN(buffer);

	text_add_printable(&text, string, environment_is_utf8());
	fputs(text_string(&text), stdout);
}

static void print_verdict(const struct config *config, const struct config_sources *sources)
{
	const char *file = config_sources_file(sources);

	print_safely(file ? file : "");
	printf("%s%s: ", file && sources->lines ? " and " : "",
	       sources->lines ? sources->lines_label : "");
	if (file && access(file, F_OK))
		puts("no such file, so nothing is intercepted");
	else if (!config->rule_count)
		puts("valid, but with no rule, so nothing is intercepted");
	else
		printf("valid, %zu rule%s\n", config->rule_count,
		       config->rule_count == 1 ? "" : "s");
}

static int parse_options(struct rule_options *options, int argc, char **argv)
{
	static const struct option names[] = {
		{ "config", required_argument, NULL, 'c' },
		{ "rule", required_argument, NULL, 'e' },
		{ 0 },
	};
	int status = 0;
	int letter;

	while (!status && (letter = getopt_long(argc, argv, ":c:e:", names, NULL)) != -1) {
		if (letter == 'c' || letter == 'e')
			status = rule_options_take(options, &check_command, letter, optarg);
		else
			status = option_error(&check_command, letter, argv);
	}
	while (!status && optind < argc)
		status = rule_options_take(options, &check_command, 'c', argv[optind++]);
	return status;
}

static int check(const struct rule_options *options)
{
	struct config_sources sources = { 0 };
	struct config config;

	if (!options->file && !options->lines)
		sources = config_sources_from_environment();
	rule_options_apply(options, &sources);
	const bool is_valid = check_config(&config, &sources);

	if (is_valid)
		print_verdict(&config, &sources);
	config_free(&config);
	return is_valid ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int check_main(int argc, char **argv)
{
	struct rule_options options = { 0 };
	int status = parse_options(&options, argc, argv);

	if (!status)
		status = check(&options);
	free(options.lines);
	return status;
}

const struct command check_command = {
	.name = "check",
	.synopsis = "[-e RULE]... [FILE]",
	.summary = "find the mistakes in a config",
	.help = "Prints each error as FILE:LINE with its cause and a hint. Also warns of unknown\n"
		"providers, and of rules that an ignore rule shadows. With no argument it checks\n"
		"what the library would read: LFI_CONFIG and LFI_RULES, or the default file.\n"
		"\n"
		"  -c, --config FILE  the same as FILE\n"
		"  -e, --rule RULE    check a one-line rule\n"
		"\n"
		"Ends with 0 if the rules are valid, 1 if they are not, and 2 for bad usage.\n"
		"intercept.conf(5) describes the rules.\n",
	.run = check_main,
};
