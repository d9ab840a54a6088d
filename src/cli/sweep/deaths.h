/*
 * Learns how each process with a result file ends, though its own parent may reap it. Such a
 * process connects to a socket of the sweep, and waits until the sweep has got hold of it.
 */
#ifndef LFI_CLI_SWEEP_DEATHS_H
#define LFI_CLI_SWEEP_DEATHS_H

#include "results/reader/job.h"

struct followed {
	pid_t pid;
	uint64_t start_ticks;
	int pidfd; /* -1 for none */
	bool has_status;
	int wait_status;
	bool was_stopped;  /* by the sweep */
	bool is_sanitized; /* so it reports a bad access itself */
};

struct deaths {
	int socket;
	struct followed *list;
	size_t count;
};

/* False, with errno, if the socket cannot be made. */
bool deaths_listen(struct deaths *deaths, const char *run_id);
/* Follows the processes that wait at the socket. */
void deaths_accept(struct deaths *deaths, pid_t command, bool is_stopping);
/* Takes any answer of waitpid(). False if the process has not ended. */
bool deaths_note(struct deaths *deaths, pid_t pid, int wait_status);
bool deaths_any_lives(const struct deaths *deaths);
/* From now on, whatever ends a process is the sweep's doing. */
void deaths_mark_stopped(struct deaths *deaths);
/* Call it when the processes have been reaped. */
void deaths_stop_listening(struct deaths *deaths);

/* NULL if it was out of reach, as on another host. */
const struct followed *deaths_find(const struct deaths *deaths, const struct process *process);
void deaths_free(struct deaths *deaths);

#endif
