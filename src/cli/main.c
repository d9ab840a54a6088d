/* The `lfi` command: finds the command, and answers --help and --version. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/suggest.h"
#include "build_config.h"
#include "cli/message.h"
#include "rules/default_file.h"

static const struct command *const commands[] = {
	&run_command,  &report_command, &why_command,	  &diff_command, &log_command,
	&top_command,  &check_command,	&explain_command, &ops_command,	 &sweep_command,
	&vary_command, &arm_command,	&disarm_command,  &set_command,	 &clean_command,
};

static void print_overview(FILE *stream)
{
	fputs("usage: lfi COMMAND [ARGUMENT]...\n"
	      "\n"
	      "Counts, logs, delays and fails the libfabric calls of unmodified programs.\n"
	      "\n",
	      stream);
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(stream, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
	fputs("\n"
	      "Start with `lfi run -- PROGRAM`. `lfi help COMMAND` describes a command, and\n"
	      "`lfi --version` prints the version. See also lfi(1) and intercept.conf(5).\n",
	      stream);
}

static const struct command *find_command(const char *name)
{
	struct suggestion nearest = { .word = span_of(name) };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(commands[i]->name, name) == 0)
			return commands[i];
		suggest(&nearest, commands[i]->name);
	}
	tell("there is no %s '%s'", name[0] == '-' ? "option" : "command", name);
	if (*nearest.best)
		fprintf(stderr, "  hint: did you mean '%s'?\n", nearest.best);
	else
		fputs("  hint: `lfi --help` lists the commands\n", stderr);
	return NULL;
}

static int dispatch(int argc, char **argv)
{
	const bool wants_help =
		argc > 1 && (is_help_option(argv[1]) || strcmp(argv[1], "help") == 0);
	const struct command *command;

	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
		puts("lfi " LFI_VERSION);
		return EXIT_SUCCESS;
	}
	if (wants_help && argc == 2) {
		print_overview(stdout);
		return EXIT_SUCCESS;
	}
	command = find_command(argv[wants_help ? 2 : 1]);
	if (!command)
		return EXIT_USAGE;
	if (wants_help || (argc > 2 && is_help_option(argv[2])))
		return print_help(command);
	return command->run(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
	int status;

	default_file_follow("/proc/self/exe", LFI_BINDIR);
	status = dispatch(argc, argv);
	errno = 0;
	if (fflush(stdout) == 0 && !ferror(stdout))
		return status;
	tell("cannot write to stdout%s%s", errno ? ": " : "", errno ? strerror(errno) : "");
	return status ? status : EXIT_FAILURE;
}
