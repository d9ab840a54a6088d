#include "actions/log/sink.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/say.h"
#include "base/text.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/fork.h"
#include "runtime/lock.h"
#include "runtime/proc.h"
#include "runtime/spare_stack.h"

/* A program that has closed all descriptors takes longer than this to open that many again. */
#define TRUSTED_NS 100000

static struct log_sink *sinks;
static uint32_t sink_count;

static void expand(struct text *path, const char *pattern)
{
	if (pattern[0] != '/') {
		text_add(path, this_process.start_folder);
		text_add(path, "/");
	}
	for (const char *at = pattern; *at; at++) {
		if (at[0] != '%' || !at[1]) {
			text_add_bytes(path, at, 1);
			continue;
		}
		at++;
		if (*at == 'p')
			text_add_signed(path, this_process.pid);
		else if (*at == 'r' && this_process.rank < 0)
			text_add(path, "none");
		else if (*at == 'r')
			text_add_signed(path, this_process.rank);
		else if (*at == 'h')
			text_add(path, this_process.host);
		else
			text_add_bytes(path, at, 1);
	}
}

/* errno has the cause. */
static void fail(void *data)
{
	const char *why = errno == ELOOP ? "it is a symbolic link" : strerror(errno);
	struct log_sink *sink = data;

	RELAXED_STORE(&sink->fd, -1);
	complain_once(&sink->said_failed, "cannot log to %s: %s", sink->path, why);
}

static void open_file(void *data)
{
	struct log_sink *sink = data;
	/* O_NONBLOCK: a FIFO that nobody reads is an error, not a hang. */
	const int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
	const bool is_device =
		!strncmp(sink->path, "/dev/", 5) && strncmp(sink->path, "/dev/shm/", 9);
	int fd = open(sink->path, is_device ? flags : flags | O_NOFOLLOW, 0600);
	struct stat file;

	if (fd < 0 || fstat(fd, &file)) {
		fail(sink);
		return;
	}
	fd = fd_move_aside(fd);
	sink->is_regular = S_ISREG(file.st_mode);
	sink->device = file.st_dev;
	sink->inode = file.st_ino;
	RELAXED_STORE(&sink->fd, fd);
}

static struct log_sink *find_or_open(const char *path)
{
	const size_t size = strlen(path) + 1;
	struct log_sink *sink;

	for (sink = sinks; sink; sink = sink->next) {
		if (!strcmp(sink->path, path))
			return sink;
	}
	sink = mmap(NULL, sizeof(*sink) + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		    -1, 0);
	if (sink == MAP_FAILED) {
		complain_of_memory();
		return NULL;
	}
	memcpy(sink->path, path, size);
	sink->bit = sink_count < 64 ? BIT(sink_count) : 0;
	sink_count++;
	sink->fd = -1;
	if (*path)
		open_file(sink);
	sink->next = sinks;
	sinks = sink;
	return sink;
}

static void connect_rule(void *data)
{
	struct live_rule *rule = data;
	char buffer[PATH_MAX + 1];
	struct text path = TEXT_IN(buffer);

	if (rule->rule->log_path)
		expand(&path, rule->rule->log_path);
	RELEASE(&rule->sink, find_or_open(text_string(&path)));
}

struct log_sink *sink_of(struct live_rule *rule)
{
	if (unlikely(!ACQUIRE(&rule->sink)))
		on_spare_stack(connect_rule, rule);
	return ACQUIRE(&rule->sink);
}

/* A daemon closes all descriptors, and then gets their numbers back for its own files. */
static bool is_still_ours(const struct log_sink *sink, int fd)
{
	struct stat file;

	return !fstat(fd, &file) && file.st_dev == sink->device && file.st_ino == sink->inode;
}

/*
 * The program may put a file of its own in stderr's place at any moment, so a line can go there
 * unchecked only through a copy. A copy of a pipe would keep it open, so this is for files alone.
 */
static void copy_stderr(struct log_sink *sink)
{
	const bool has_copy = sink->fd >= 0 && is_still_ours(sink, sink->fd);
	struct stat file;
	int fd;

	sink->is_regular = !fstat(STDERR_FILENO, &file) && S_ISREG(file.st_mode);
	if (!sink->is_regular ||
	    (has_copy && file.st_dev == sink->device && file.st_ino == sink->inode))
		return;
	sink->is_regular = stderr_is_for_messages();
	if (!sink->is_regular)
		return;
	fd = has_copy ? dup3(STDERR_FILENO, sink->fd, O_CLOEXEC)
		      : fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, LOWEST_FD);
	sink->is_regular = fd >= 0;
	sink->device = file.st_dev;
	sink->inode = file.st_ino;
	RELAXED_STORE(&sink->fd, fd);
}

static int check(struct log_sink *sink, uint64_t now_ns)
{
	RESULTS_LOCKED();
	struct rlimit limit;

	if (!sink->path[0])
		copy_stderr(sink);
	else if (sink->fd >= 0 && !is_still_ours(sink, sink->fd))
		on_spare_stack(open_file, sink);
	RELAXED_STORE(&sink->raises_no_signal, sink->is_regular &&
						       !getrlimit(RLIMIT_FSIZE, &limit) &&
						       limit.rlim_cur == RLIM_INFINITY);
	RELAXED_STORE(&sink->checked_ns, now_ns);
	return sink->fd;
}

void sink_write(struct log_sink *sink, const char *line, size_t length, uint64_t now_ns)
{
	KEEP_ERRNO();
	int fd = RELAXED_LOAD(&sink->fd);
	ssize_t written = 0;

	if ((fd >= 0 && fd < LOWEST_FD) || now_ns - RELAXED_LOAD(&sink->checked_ns) > TRUSTED_NS)
		fd = check(sink, now_ns);
	/* Not write(), which is a cancellation point. */
	if (fd >= 0 && RELAXED_LOAD(&sink->raises_no_signal))
		written = syscall(SYS_write, fd, line, length);
	if (written < 0) {
		written = 0;
		fd = check(sink, now_ns);
	}
	if ((size_t)written == length)
		return;
	if (!sink->path[0]) {
		say_bytes(line + written, length - (size_t)written);
		return;
	}
	if (fd < 0)
		return;
	errno = write_quietly(fd, line + written, length - (size_t)written);
	if (errno)
		on_spare_stack(fail, sink);
}

static void leave_parent(void)
{
	for (struct log_sink *sink = sinks; sink; sink = sink->next) {
		if (sink->fd >= 0 && is_still_ours(sink, sink->fd))
			close(sink->fd);
		sink->fd = -1;
	}
	sinks = NULL;
	sink_count = 0;
}

void sinks_watch_forks(void)
{
	static struct fork_handler handler = { .in_child = leave_parent };

	fork_watch(&handler);
}
