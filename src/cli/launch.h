/* Starts a command under the library, and waits for it. */
#ifndef LFI_CLI_LAUNCH_H
#define LFI_CLI_LAUNCH_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

struct launch {
	char **command;
	const char *preload;
	const char *config; /* absolute, or NULL */
	const char *rules;  /* or NULL */
	const char *output; /* absolute */
	const char *run_id;
	/* Runs in the child, just before the exec; may be NULL. False, with errno, on failure. */
	bool (*prepare)(const struct launch *launch);
};

/* Blocks the signals that launch_wait() waits for, as launch_start() does, and returns them. */
sigset_t launch_block_signals(void);

/*
 * Returns 0, or after saying why, the status that env(1) would exit with. From here on the signals
 * that launch_wait() passes on stay blocked, so that none cuts the caller's report short.
 */
int launch_start(const struct launch *launch, pid_t *child);

/* Replaces this process with the command. Returns only on failure, as launch_start() does. */
int launch_in_place(const struct launch *launch);

/* Returns the child's wait status. */
int launch_wait(pid_t child);

/* The exit status for a wait status. If a signal ended the child, the same one ends the caller. */
int end_like_child(int wait_status);

/*
 * Calls @work in a new process, and returns its status in both. A shell that execs lfi hands its
 * children over, such as the tee of `> >(tee log)`; the new process has none but its own.
 */
int launch_in_worker(int (*work)(void *subject), void *subject);

#endif
