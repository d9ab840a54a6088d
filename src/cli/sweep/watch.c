#include "cli/sweep/watch.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/message.h"
#include "cli/sweep/descendants.h"

/* After SIGTERM, mpirun and the shm provider remove their files. */
#define GRACE_NS (3 * NS_PER_S)
/* A server may crash of a fault just after its client has given up. */
#define SETTLE_NS (500 * NS_PER_MS)
#define SETTLE_ROUND_NS (10 * NS_PER_MS)
#define KILL_ROUND_NS (50 * NS_PER_MS)
#define MAX_KILL_ROUNDS 200
#define LONGEST_POLL_MS 1000
/* A pipe holds no more than this many tails. */
#define MAX_FINAL_READS 256

struct watch {
	struct ending *ending;
	struct evidence *evidence;
	int signals;
	int output;
	size_t tail_length;
	char line[LINE_MAX];
	size_t line_length;
	bool has_ended;	  /* the command itself */
	bool is_stopping; /* what happens from now on is lfi's doing */
};

static int output_for_child;

/* Its own session keeps the command off the terminal, and its `kill 0` away from lfi. */
static bool prepare_child(const struct launch *launch)
{
	const int nothing = open("/dev/null", O_RDONLY);

	return nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
	       (nothing <= STDERR_FILENO || close(nothing) == 0) &&
	       dup2(output_for_child, STDOUT_FILENO) >= 0 &&
	       dup2(output_for_child, STDERR_FILENO) >= 0 && setsid() >= 0 &&
	       setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 }) == 0 &&
	       setenv("LFI_SWEEP", "1", 1) == 0 && setenv(PLAIN_CRASH_VARIABLE, "1", 1) == 0 &&
	       sanitizers_log_to(launch->output);
}

static void end_line(struct watch *watch)
{
	watch->line[watch->line_length] = '\0';
	watch->line_length = 0;
	sanitizers_read_line(&watch->evidence->reports, watch->line, "");
	signals_read_line(&watch->evidence->told, watch->line);
}

static void add_to_line(struct watch *watch, char byte)
{
	if (byte && byte != '\n')
		watch->line[watch->line_length++] = byte;
	if (byte == '\n' || watch->line_length == sizeof(watch->line) - 1)
		end_line(watch);
}

static bool read_output(struct watch *watch)
{
	char *tail = watch->ending->tail, fresh[WATCH_TAIL_SIZE];
	const ssize_t length = read(watch->output, fresh, sizeof(fresh));
	size_t kept;

	if (length <= 0 || watch->is_stopping)
		return length > 0;
	kept = MIN(watch->tail_length, WATCH_TAIL_SIZE - (size_t)length);
	memmove(tail, tail + watch->tail_length - kept, kept);
	for (ssize_t i = 0; i < length; i++) {
		add_to_line(watch, fresh[i]);
		if (fresh[i])
			tail[kept++] = fresh[i];
	}
	tail[kept] = '\0';
	watch->tail_length = kept;
	return true;
}

/* A signal that was ignored from the start, as under nohup, is still queued while it is blocked. */
static void read_signal(struct watch *watch)
{
	struct signalfd_siginfo got;
	struct sigaction action;

	if (read(watch->signals, &got, sizeof(got)) == sizeof(got) && got.ssi_signo != SIGCHLD &&
	    sigaction((int)got.ssi_signo, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
		watch->ending->interruption = (int)got.ssi_signo;
}

/* Returns whether any child is left. */
static bool reap(struct watch *watch)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0) {
		if (!deaths_note(&watch->evidence->deaths, pid, status) || watch->is_stopping)
			continue;
		if (pid == watch->ending->pid && !watch->has_ended) {
			watch->ending->wait_status = status;
			watch->has_ended = true;
		} else if (WIFSIGNALED(status) && is_fault_signal(WTERMSIG(status))) {
			sigaddset(&watch->evidence->orphan_signals, WTERMSIG(status));
		}
	}
	return pid == 0;
}

/* Waits for output, a signal, a child or a new process. False once @deadline has passed. */
static bool await_event(struct watch *watch, uint64_t deadline)
{
	struct pollfd sources[] = { { .fd = watch->output, .events = POLLIN },
				    { .fd = watch->signals, .events = POLLIN },
				    { .fd = watch->evidence->deaths.socket, .events = POLLIN } };
	const uint64_t now = clock_monotonic();

	if (now >= deadline)
		return false;
	poll(sources, ARRAY_SIZE(sources),
	     (int)MIN((deadline - now) / NS_PER_MS + 1, LONGEST_POLL_MS));
	read_output(watch);
	read_signal(watch);
	deaths_accept(&watch->evidence->deaths, watch->ending->pid, watch->is_stopping);
	return true;
}

static bool all_end_after(struct watch *watch, int number, uint64_t patience_ns)
{
	const uint64_t deadline = clock_monotonic() + patience_ns;

	descendants_signal(number);
	while (reap(watch))
		if (!await_event(watch, deadline))
			return false;
	return true;
}

static void end_descendants(struct watch *watch)
{
	watch->is_stopping = true;
	deaths_mark_stopped(&watch->evidence->deaths);
	if (!reap(watch) || all_end_after(watch, SIGTERM, GRACE_NS))
		return;
	/* The signal is repeated, since the processes may still be forking. */
	for (int round = 0; round < MAX_KILL_ROUNDS; round++)
		if (all_end_after(watch, SIGKILL, KILL_ROUND_NS))
			return;
	tell("a process of the command could not be ended");
}

/* Returns whether a process that the rule matched still lives. */
static bool settle(struct watch *watch, uint64_t deadline)
{
	while (!watch->ending->interruption && deaths_any_lives(&watch->evidence->deaths) &&
	       await_event(watch, MIN(deadline, clock_monotonic() + SETTLE_ROUND_NS)))
		reap(watch);
	return deaths_any_lives(&watch->evidence->deaths);
}

static void follow(struct watch *watch, uint64_t timeout_ns, bool all_must_end,
		   const struct launch *launch)
{
	const uint64_t start = clock_monotonic();
	const uint64_t deadline = start + MIN(timeout_ns, UINT64_MAX - start);
	struct ending *ending = watch->ending;

	while (!watch->has_ended && !ending->interruption && await_event(watch, deadline))
		reap(watch);
	ending->timed_out = !watch->has_ended && !ending->interruption;
	ending->duration_ns = clock_monotonic() - start;
	if (watch->has_ended)
		ending->left_some = settle(watch, clock_monotonic() + SETTLE_NS);
	/* A script that has failed may never have come to stop its server. */
	if (ending->left_some && all_must_end && !ending->wait_status)
		ending->timed_out = settle(watch, deadline) && !ending->interruption;
	for (int i = 0; i < MAX_FINAL_READS; i++)
		if (!read_output(watch))
			break;
	end_line(watch);
	sanitizers_read_logs(&watch->evidence->reports, launch->output);
	if (ending->timed_out)
		ending->diagnosis = diagnosis_make(launch);
	end_descendants(watch);
}

bool watch_command(struct launch launch, uint64_t timeout_ns, bool all_must_end,
		   struct ending *ending, struct evidence *evidence)
{
	const sigset_t awaited = launch_block_signals();
	struct watch watch = { .ending = ending,
			       .evidence = evidence,
			       .signals = signalfd(-1, &awaited, SFD_NONBLOCK | SFD_CLOEXEC) };
	bool started;
	int ends[2];

	*ending = (struct ending){ 0 };
	if (!deaths_listen(&evidence->deaths, launch.run_id) || watch.signals < 0 ||
	    pipe2(ends, O_CLOEXEC)) {
		tell("cannot watch the command: %s", strerror(errno));
		if (watch.signals >= 0)
			close(watch.signals);
		deaths_stop_listening(&evidence->deaths);
		return false;
	}
	watch.output = ends[0];
	fcntl(watch.output, F_SETFL, O_NONBLOCK);
	/* It stays open here too, so that poll() never reports the pipe's end. */
	output_for_child = ends[1];
	launch.prepare = prepare_child;
	started = launch_start(&launch, &ending->pid) == 0;
	if (started)
		follow(&watch, timeout_ns, all_must_end, &launch);
	deaths_stop_listening(&evidence->deaths);
	close(ends[0]);
	close(ends[1]);
	close(watch.signals);
	return started;
}

void evidence_free(struct evidence *evidence)
{
	deaths_free(&evidence->deaths);
	free(evidence->reports.list);
}
