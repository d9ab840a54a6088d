#include "base/say.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/printable.h"

#define FULL_PIPE_WAIT_MS 1000

static enum {
	STDERR_UNCHECKED,
	STDERR_CLOSED,
	STDERR_OPEN
} stderr_at_start;
static struct stat first_stderr;

static int write_all(int fd, const char *bytes, size_t length)
{
	while (length) {
		const ssize_t written = write(fd, bytes, length);
		struct pollfd writable = { .fd = fd, .events = POLLOUT };

		if (written >= 0) {
			bytes += written;
			length -= (size_t)written;
		} else if (errno == EAGAIN) {
			if (poll(&writable, 1, FULL_PIPE_WAIT_MS) == 0)
				return EAGAIN;
		} else if (errno != EINTR) {
			return errno;
		}
	}
	return 0;
}

static void discard_signal(int number, const sigset_t *pending_before)
{
	const struct timespec no_wait = { 0 };
	sigset_t only;

	if (sigismember(pending_before, number))
		return;
	sigemptyset(&only);
	sigaddset(&only, number);
	sigtimedwait(&only, NULL, &no_wait);
}

int write_quietly(int fd, const char *bytes, size_t length)
{
	KEEP_ERRNO();
	sigset_t fatal, previous, pending;
	int error, cancel_state;

	/* write() is a cancellation point, but the intercepted call may not be one. */
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	sigemptyset(&fatal);
	sigaddset(&fatal, SIGPIPE);
	sigaddset(&fatal, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &fatal, &previous);
	sigemptyset(&pending);
	if (sigismember(&previous, SIGPIPE) || sigismember(&previous, SIGXFSZ))
		sigpending(&pending);
	error = write_all(fd, bytes, length);
	if (error == EPIPE || error == EFBIG)
		discard_signal(error == EPIPE ? SIGPIPE : SIGXFSZ, &pending);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
	pthread_setcancelstate(cancel_state, NULL);
	return error;
}

void say_init(void)
{
	stderr_at_start = fstat(STDERR_FILENO, &first_stderr) ? STDERR_CLOSED : STDERR_OPEN;
}

/*
 * If descriptor 2 has changed since the start, it may now be a data file of the program. Only a
 * terminal or a file in append mode is taken for a redirected stderr.
 */
bool stderr_is_for_messages(void)
{
	struct stat now;

	if (stderr_at_start == STDERR_UNCHECKED)
		return true;
	if (stderr_at_start == STDERR_CLOSED || fstat(STDERR_FILENO, &now))
		return false;
	if (now.st_dev == first_stderr.st_dev && now.st_ino == first_stderr.st_ino)
		return true;
	if (S_ISCHR(now.st_mode))
		return isatty(STDERR_FILENO);
	return S_ISREG(now.st_mode) && (fcntl(STDERR_FILENO, F_GETFL) & O_APPEND);
}

int say_bytes(const char *bytes, size_t length)
{
	KEEP_ERRNO();

	return stderr_is_for_messages() ? write_quietly(STDERR_FILENO, bytes, length) : 0;
}

void say(const char *format, ...)
{
	KEEP_ERRNO();
	char raw[1024], safe[2048];
	struct text line = TEXT_IN(safe);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(raw, sizeof(raw), format, arguments);
	va_end(arguments);
	text_add(&line, "lfi: ");
	text_add_printable(&line, raw, environment_is_utf8());
	safe[line.length] = '\n';
	say_bytes(safe, line.length + 1);
}
