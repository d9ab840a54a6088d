#include "rules/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "rules/encoding.h"

static bool size_fits(struct load *load, uint64_t size)
{
	if (size <= CONFIG_MAX_BYTES)
		return true;
	load_error(load, "the config is larger than the limit of 1 MiB");
	return false;
}

bool line_fits(struct load *load, size_t length)
{
	if (length <= CONFIG_MAX_LINE)
		return true;
	load_error(load, "the line has %zu bytes; the limit is %d", length, CONFIG_MAX_LINE);
	return false;
}

char *take_line(char **rest)
{
	return strsep(rest, "\n");
}

static bool is_wide(const char *text, size_t length)
{
	if (length < 4)
		return length >= 2 &&
		       (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2));
	return !memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2) ||
	       (text[0] && !text[1] && !text[3]) || (!text[0] && text[1] && !text[2]);
}

static bool is_text(struct load *load, const char *text, size_t length)
{
	const char *nul = memchr(text, '\0', length);

	if (is_wide(text, length)) {
		load->line = 1;
		load_error(load, "the file is in UTF-16");
		load_hint(load, "save it as UTF-8, or convert it with: iconv -f UTF-16 -t UTF-8");
		return false;
	}
	if (!nul)
		return true;
	for (load->line = 1; text < nul; text++)
		load->line += *text == '\n';
	load_error(load, "the line holds a NUL byte");
	load_hint(load, "a config is plain text in UTF-8");
	return false;
}

/* Takes @text, which has room for one more byte. */
static char *prepare(struct load *load, char *text, size_t length)
{
	if (!is_text(load, text, length)) {
		free(text);
		return NULL;
	}
	text[length] = '\0';
	normalize_text(text);
	return text;
}

char *source_from_memory(struct load *load, struct span contents)
{
	if (!size_fits(load, contents.length))
		return NULL;
	char *text = load_check_memory(load, malloc(contents.length + 1));

	if (!text)
		return NULL;
	memcpy(text, contents.start, contents.length);
	return prepare(load, text, contents.length);
}

static void report_unreadable(struct load *load, int error)
{
	load_error(load, "cannot read the config: %s", strerror(error));
}

static void report_irregular(struct load *load, mode_t mode)
{
	const char *kind = "device";

	if (S_ISDIR(mode))
		kind = "folder";
	else if (S_ISFIFO(mode))
		kind = "FIFO";
	else if (S_ISSOCK(mode))
		kind = "socket";
	load_error(load, "the config is a %s, not a regular file", kind);
	load_hint(load, "every process reads the config anew, so it must be a file");
}

/* Asks for one byte more than @size, to notice a file that grew. Returns the length or -errno. */
static ssize_t read_whole(const char *path, char *buffer, size_t size)
{
	/* The path may have become a FIFO or a terminal since stat(). */
	const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	size_t length = 0;
	ssize_t got;

	if (fd < 0)
		return -errno;
	do {
		got = TEMP_FAILURE_RETRY(read(fd, buffer + length, size + 1 - length));
		length += got > 0 ? (size_t)got : 0;
	} while (got > 0 && length < size);
	const ssize_t result = got < 0 ? -errno : (ssize_t)length;

	close(fd);
	return result;
}

static char *read_regular(struct load *load, size_t size)
{
	char *text = load_check_memory(load, malloc(size + 1));

	if (!text)
		return NULL;
	const ssize_t length = read_whole(load->file, text, size);

	if (length >= 0 && (size_t)length == size)
		return prepare(load, text, size);
	if (length < 0)
		report_unreadable(load, (int)-length);
	else
		load_error(load, "the config changed size while it was being read");
	free(text);
	return NULL;
}

char *source_from_file(struct load *load, bool may_be_missing)
{
	struct stat status;

	/* Before open(), since merely opening a FIFO or a device has effects. */
	if (stat(load->file, &status)) {
		if (!may_be_missing || (errno != ENOENT && errno != ENOTDIR))
			report_unreadable(load, errno);
		return NULL;
	}
	if (S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3))
		return NULL; /* /dev/null is the usual way to say "no config". */
	if (!S_ISREG(status.st_mode)) {
		report_irregular(load, status.st_mode);
		return NULL;
	}
	if (!size_fits(load, (uint64_t)status.st_size))
		return NULL;
	return read_regular(load, (size_t)status.st_size);
}
