#include "cli/sweep/deaths.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"
#include "cli/sweep/descendants.h"
#include "results/reader/array.h"
#include "results/sweep_address.h"
#include "runtime/proc.h"

/* Linux 6.15 keeps the status of a reaped process for its pidfds. Older headers lack these. */
struct pidfd_answer {
	uint64_t mask;
	uint64_t cgroup;
	uint32_t ids[11];
	int32_t wait_status;
};

#define ASK_PIDFD _IOWR(0xff, 11, struct pidfd_answer)
#define ANSWER_HAS_STATUS BIT(3)
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif

/* ASan, LSan, MSan and TSan each reserve more address space than this. */
#define SANITIZED_BYTES BIT(41)

static int open_pidfd(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

static void close_pidfd(struct followed *process)
{
	if (process->pidfd >= 0)
		close(process->pidfd);
	process->pidfd = -1;
}

static void ask_pidfd(struct followed *process)
{
	struct pidfd_answer answer = { .mask = ANSWER_HAS_STATUS };

	if (process->pidfd < 0 || ioctl(process->pidfd, ASK_PIDFD, &answer) ||
	    !(answer.mask & ANSWER_HAS_STATUS))
		return;
	process->has_status = true;
	process->wait_status = answer.wait_status;
	close_pidfd(process);
}

static bool pidfds_keep_status(void)
{
	static struct followed probe;

	if (probe.pid)
		return probe.has_status;
	probe.pid = fork();
	if (probe.pid == 0)
		_exit(0);
	if (probe.pid < 0)
		return false;
	probe.pidfd = open_pidfd(probe.pid);
	waitpid(probe.pid, NULL, 0);
	ask_pidfd(&probe);
	close_pidfd(&probe);
	return probe.has_status;
}

bool deaths_listen(struct deaths *deaths, const char *run_id)
{
	const struct sockaddr_un address = sweep_address(run_id);

	deaths->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	return deaths->socket >= 0 &&
	       bind(deaths->socket, (const struct sockaddr *)&address, sizeof(address)) == 0 &&
	       listen(deaths->socket, SOMAXCONN) == 0;
}

static bool is_sanitized(pid_t pid)
{
	char path[32], pages[32];

	snprintf(path, sizeof(path), "/proc/%d/statm", pid);
	proc_read_file(path, pages, sizeof(pages));
	return strtoull(pages, NULL, 10) > SANITIZED_BYTES / (uint64_t)getpagesize();
}

/*
 * On an older kernel only a tracer is told the status. LeakSanitizer must trace its process itself,
 * and a tracee that the sweep does not end would keep it waiting.
 */
static void follow(struct deaths *deaths, pid_t pid, pid_t command, bool is_stopping)
{
	struct followed *process;
	struct proc_stat stat;

	if (pid <= 0 || !proc_read_stat(pid, &stat))
		return;
	process = ARRAY_APPEND(deaths->list, deaths->count);
	if (!process)
		return;
	*process = (struct followed){ .pid = pid,
				      .start_ticks = stat.start_ticks,
				      .pidfd = pidfds_keep_status() ? open_pidfd(pid) : -1,
				      .was_stopped = is_stopping,
				      .is_sanitized = is_sanitized(pid) };
	if (process->pidfd < 0 && pid != command && !process->is_sanitized && is_descendant(pid))
		ptrace(PTRACE_SEIZE, pid, NULL, NULL);
}

void deaths_accept(struct deaths *deaths, pid_t command, bool is_stopping)
{
	int connection;

	while ((connection = accept4(deaths->socket, NULL, NULL, SOCK_CLOEXEC)) >= 0) {
		struct ucred peer;
		socklen_t size = sizeof(peer);

		/* A long script would use up the descriptors. */
		for (size_t i = 0; i < deaths->count; i++)
			ask_pidfd(&deaths->list[i]);
		if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
		    peer.uid == geteuid())
			follow(deaths, peer.pid, command, is_stopping);
		close(connection);
	}
}

/* Lets a signal do what it would without a tracer. */
static void resume(pid_t pid, int wait_status)
{
	const intptr_t number = WSTOPSIG(wait_status);

	if (wait_status >> 16 != PTRACE_EVENT_STOP)
		ptrace(PTRACE_CONT, pid, NULL, (void *)number);
	else
		ptrace(number == SIGTRAP ? PTRACE_CONT : PTRACE_LISTEN, pid, NULL, NULL);
}

bool deaths_note(struct deaths *deaths, pid_t pid, int wait_status)
{
	if (WIFSTOPPED(wait_status)) {
		resume(pid, wait_status);
		return false;
	}
	for (size_t i = 0; i < deaths->count; i++) {
		struct followed *process = &deaths->list[i];

		if (process->pid == pid && !process->has_status) {
			process->has_status = true;
			process->wait_status = wait_status;
		}
	}
	return true;
}

static bool lives(const struct followed *process)
{
	struct proc_stat stat;

	return !process->has_status && proc_read_stat(process->pid, &stat) && !stat.is_zombie &&
	       stat.start_ticks == process->start_ticks;
}

bool deaths_any_lives(const struct deaths *deaths)
{
	for (size_t i = 0; i < deaths->count; i++)
		if (lives(&deaths->list[i]))
			return true;
	return false;
}

void deaths_mark_stopped(struct deaths *deaths)
{
	for (size_t i = 0; i < deaths->count; i++)
		deaths->list[i].was_stopped = lives(&deaths->list[i]);
}

void deaths_stop_listening(struct deaths *deaths)
{
	for (size_t i = 0; i < deaths->count; i++) {
		ask_pidfd(&deaths->list[i]);
		close_pidfd(&deaths->list[i]);
	}
	if (deaths->socket >= 0)
		close(deaths->socket);
}

const struct followed *deaths_find(const struct deaths *deaths, const struct process *process)
{
	for (size_t i = 0; i < deaths->count; i++)
		if (deaths->list[i].pid == process->pid &&
		    deaths->list[i].start_ticks == process->start_ticks)
			return &deaths->list[i];
	return NULL;
}

void deaths_free(struct deaths *deaths)
{
	free(deaths->list);
}
