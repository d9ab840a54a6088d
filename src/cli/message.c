#include "cli/message.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "output/unicode.h"

static PRINTF_LIKE(1, 0) void tell_with(const char *format, va_list arguments)
{
	char raw[2 * PATH_MAX], safe[4 * PATH_MAX];
	struct text line = TEXT_IN(safe);

	vsnprintf(raw, sizeof(raw), format, arguments);
	text_add_printable(&line, raw, environment_is_utf8());
	fprintf(stderr, "lfi: %s\n", text_string(&line));
}

void tell(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tell_with(format, arguments);
	va_end(arguments);
}

static void print_usage(FILE *stream, const struct command *command)
{
	fprintf(stream, "usage: lfi %s%s%s\n", command->name, *command->synopsis ? " " : "",
		command->synopsis);
}

int usage_error(const struct command *command, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	tell_with(format, arguments);
	va_end(arguments);
	print_usage(stderr, command);
	return EXIT_USAGE;
}

bool is_help_option(const char *argument)
{
	return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

int print_help(const struct command *command)
{
	print_usage(stdout, command);
	printf("\n%s", command->help);
	return 0;
}

int option_error(const struct command *command, int answer, char **argv)
{
	const char *argument = argv[optind - 1];

	if (is_help_option(argument))
		return print_help(command);
	if (answer == ':')
		return usage_error(command, "option '%s' needs a value", argument);
	if (optopt && strncmp(argument, "--", 2) != 0)
		return usage_error(command, "%s has no option '-%c'", command->name, optopt);
	return usage_error(command, "%s has no option '%s'", command->name, argument);
}
