#include "rules/prefilter.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "rules/settings.h"

/* Whatever is longer, or in any way unusual, goes to the real readers at once. */
#define MAX_BYTES ((size_t)64 * 1024)

static bool is_name_byte(char byte)
{
	return (lower_case(byte) >= 'a' && lower_case(byte) <= 'z') ||
	       (byte >= '0' && byte <= '9') || byte == '_' || byte == '-' || byte == '.' ||
	       byte == '+';
}

static bool ends_line(char byte)
{
	return byte == '\n' || byte == '\r';
}

struct cursor {
	const char *at, *end;
};

/* A newline at the end of the text. */
static char peek(const struct cursor *cursor)
{
	if (cursor->at < cursor->end)
		return *cursor->at;
	return '\n';
}

static void skip_blanks(struct cursor *cursor)
{
	while (is_blank(peek(cursor)))
		cursor->at++;
}

static struct span take_name(struct cursor *cursor)
{
	const char *start = cursor->at;

	while (is_name_byte(peek(cursor)))
		cursor->at++;
	return (struct span){ start, (size_t)(cursor->at - start) };
}

static bool is_prefix(struct span name, const char *program)
{
	for (size_t i = 0; i < name.length; i++) {
		if (lower_case(name.start[i]) != lower_case(program[i]))
			return false;
	}
	return true;
}

/* Whether the list at @cursor is one of plain names, none of them a prefix of @program. */
static bool names_only_others(struct cursor *cursor, const char *program)
{
	for (;;) {
		if (is_prefix(take_name(cursor), program))
			return false;
		cursor->at += peek(cursor) == '*';
		if (peek(cursor) != ',' && !is_blank(peek(cursor)) && !ends_line(peek(cursor)))
			return false;
		skip_blanks(cursor);
		if (peek(cursor) != ',')
			return (unsigned char)peek(cursor) <
			       0x80; /* not some other kind of space */
		cursor->at++;
		skip_blanks(cursor);
	}
}

/* *@lacks_program: the open section is a rule, and has named no program yet. */
static bool rules_out_line(struct cursor cursor, const char *program, bool *lacks_program)
{
	struct cursor rest;
	struct span name;

	skip_blanks(&cursor);
	if (ends_line(peek(&cursor)) || peek(&cursor) == '#' || peek(&cursor) == ';')
		return true;
	if (peek(&cursor) == '[') {
		const bool was_lacking = *lacks_program;

		cursor.at++;
		*lacks_program = !span_is(take_name(&cursor), "lfi") || peek(&cursor) != ']';
		return !was_lacking;
	}
	rest = cursor;
	name = take_name(&rest);
	skip_blanks(&rest);
	if (peek(&rest) != '=')
		return names_only_others(&cursor, program);
	if (!span_is(name, "program"))
		return true;
	rest.at++;
	skip_blanks(&rest);
	*lacks_program = false;
	return names_only_others(&rest, program);
}

bool prefilter_rules_out(struct span text, const char *program)
{
	struct cursor cursor = { text.start, text.start + text.length };
	bool lacks_program = false;

	for (; cursor.at < cursor.end; cursor.at++) {
		if (!rules_out_line(cursor, program, &lacks_program))
			return false;
		while (!ends_line(peek(&cursor)))
			cursor.at++;
	}
	return !lacks_program;
}

/* Negative if it cannot be read whole. A device or a FIFO is not even opened. */
static ssize_t read_config(const char *path, bool may_be_missing, char *buffer, size_t size)
{
	struct stat file;
	ssize_t length;
	int fd;

	if (stat(path, &file))
		return may_be_missing && errno == ENOENT ? 0 : -1;
	if (!S_ISREG(file.st_mode) || (size_t)file.st_size >= size)
		return -1;
	fd = open(path, O_RDONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0)
		return -1;
	length = read(fd, buffer, size);
	close(fd);
	return length == file.st_size ? length : -1;
}

bool prefilter_defers(struct config_sources *sources, const char *program)
{
	static char kept[MAX_BYTES]; /* the file's name, and then its contents */
	KEEP_ERRNO();
	const char *path = config_sources_file(sources);
	const size_t path_size = path ? strlen(path) + 1 : 0;
	ssize_t length;

	if (!path || sources->lines || path[0] != '/' || path_size >= sizeof(kept) ||
	    config_is_yaml(path) || variable_value("LFI_TRACE"))
		return false;
	length = read_config(path, !sources->file, kept + path_size, sizeof(kept) - path_size);
	if (length < 0 ||
	    !prefilter_rules_out((struct span){ kept + path_size, (size_t)length }, program))
		return false;
	sources->file = memcpy(kept, path, path_size);
	sources->contents = kept + path_size;
	sources->contents_length = (size_t)length;
	return true;
}
