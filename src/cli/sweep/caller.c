#include "cli/sweep/caller.h"

#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/value.h"
#include "cli/symbols/symbols.h"
#include "results/reader/array.h"

/* A sweep meets the same few frames again and again, and addr2line is slow on a large program. */
static void *known_callers;

static int compare_callers(const void *left, const void *right)
{
	const struct caller *a = left, *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address)
					: strcmp(a->object, b->object);
}

/* The fi_* functions of libfabric's headers, which are frames of their own at -O0. */
static bool is_wrapper(const char *function, const char *source)
{
	return span_starts_with(span_of(function), span_of("fi_")) &&
	       (!*source || strstr(source, "rdma/"));
}

/* Returns the end of a pipe from it, or -1 if it is not installed. */
static int start_addr2line(const struct caller *caller, pid_t *child)
{
	char address[24];
	char *const words[] = { "addr2line", "-Cfi", "-e", (char *)caller->object, address, NULL };
	posix_spawn_file_actions_t files;
	int ends[2], error;

	snprintf(address, sizeof(address), "%#" PRIx64, caller->address);
	if (pipe2(ends, O_CLOEXEC))
		return -1;
	posix_spawn_file_actions_init(&files);
	posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	error = posix_spawnp(child, words[0], &files, NULL, words, environ);
	posix_spawn_file_actions_destroy(&files);
	close(ends[1]);
	if (error)
		close(ends[0]);
	return error ? -1 : ends[0];
}

/* Two lines for each inlined function, innermost first. Without a line, the name is a guess. */
static void read_addr2line(FILE *answer, struct caller *caller)
{
	char function[PATH_MAX], source[PATH_MAX];

	while (fgets(function, sizeof(function), answer) && fgets(source, sizeof(source), answer)) {
		char *line = strrchr(source, ':');

		if (!line || *source == '?' || !is_digit(line[1]) || line[1] == '0')
			return;
		line[strcspn(line, " \n")] = '\0';
		function[strcspn(function, "\n")] = '\0';
		snprintf(caller->function, sizeof(caller->function), "%.*s", FUNCTION_NAME_SIZE - 1,
			 function);
		memcpy(caller->source, source, strlen(source) + 1);
		if (!is_wrapper(function, source))
			return;
	}
}

static void ask_addr2line(struct caller *caller)
{
	pid_t child;
	const int fd = start_addr2line(caller, &child);
	FILE *answer;

	if (fd < 0)
		return;
	answer = fdopen(fd, "r");
	if (answer) {
		read_addr2line(answer, caller);
		fclose(answer);
	} else {
		close(fd);
	}
	waitpid(child, NULL, 0);
}

static const struct caller *resolve(const struct origin_frame *frame)
{
	struct caller *caller = calloc(1, sizeof(*caller));
	struct caller **found;

	if (!caller)
		return NULL;
	/* A return address may belong to the next line, or even to the next function. */
	caller->address = frame->address - 1;
	snprintf(caller->object, sizeof(caller->object), "%s", frame->path);
	found = (struct caller **)tsearch(caller, &known_callers, compare_callers);
	if (!found || *found != caller) {
		free(caller);
		return found ? *found : NULL;
	}
	symbol_at(caller->object, caller->address, caller->function, sizeof(caller->function));
	ask_addr2line(caller);
	caller->is_libfabric = is_wrapper(caller->function, caller->source) ||
			       strstr(caller->object, "/libfabric.so");
	return caller;
}

const struct caller *caller_of(const struct origin *origin)
{
	for (size_t i = 0; i < origin->frame_count; i++) {
		const struct caller *caller = resolve(&origin->frames[i]);

		if (!caller || !caller->is_libfabric)
			return caller;
	}
	return NULL;
}

void callers_forget(void)
{
	tdestroy(known_callers, free);
	known_callers = NULL;
}
