#include "cli/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/executable.h"
#include "cli/message.h"
#include "cli/open_mpi.h"
#include "cli/reach.h"

#define EXIT_SIGNAL_BASE 128

/* The command gets the signal state that lfi was started with. */
static struct {
	bool is_saved;
	sigset_t mask;
	struct sigaction on_child;
} inherited;

static sigset_t awaited_signals(void)
{
	static const int numbers[] = { SIGCHLD, SIGHUP,	 SIGINT,  SIGQUIT,
				       SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(&signals, numbers[i]);
	return signals;
}

static void take_over_signals(void)
{
	const struct sigaction by_default = { .sa_handler = SIG_DFL };
	sigset_t blocked = awaited_signals();

	if (inherited.is_saved)
		return;
	/* A closed pipe on stderr must not replace the command's exit status. */
	sigaddset(&blocked, SIGPIPE);
	sigprocmask(SIG_BLOCK, &blocked, &inherited.mask);
	/* If SIGCHLD is ignored, the kernel throws the child's status away. */
	sigaction(SIGCHLD, &by_default, &inherited.on_child);
	inherited.is_saved = true;
}

sigset_t launch_block_signals(void)
{
	take_over_signals();
	return awaited_signals();
}

static bool set_environment(const struct launch *launch)
{
	const char *const variables[][2] = {
		{ "LD_PRELOAD", launch->preload }, { "LFI_CONFIG", launch->config },
		{ "LFI_RULES", launch->rules },	   { "LFI_OUTPUT", launch->output },
		{ "LFI_RUN", launch->run_id },	   { "LFI_SUMMARY", "0" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *name = variables[i][0], *value = variables[i][1];

		if (value ? setenv(name, value, 1) : unsetenv(name))
			return false;
	}
	return true;
}

/* Returns only on failure, with an errno value. */
static int execute(const struct launch *launch)
{
	if (set_environment(launch) && (!launch->prepare || launch->prepare(launch)) &&
	    reach_arrange(launch->command[0]) && open_mpi_forward())
		execvp(launch->command[0], launch->command);
	return errno;
}

int launch_in_place(const struct launch *launch)
{
	return executable_failed(launch->command[0], execute(launch));
}

/* @failure closes on exec, so the parent reads an error number from it, or nothing. */
static _Noreturn void become_command(const struct launch *launch, int failure)
{
	int error;

	sigaction(SIGCHLD, &inherited.on_child, NULL);
	sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
	error = execute(launch);
	_exit(write(failure, &error, sizeof(error)) < 0 ? EXIT_LFI_FAILED : EXIT_CANNOT_RUN);
}

int launch_start(const struct launch *launch, pid_t *child)
{
	int failure[2], error = 0, status = 0;

	take_over_signals();
	if (pipe2(failure, O_CLOEXEC)) {
		tell("cannot make a pipe: %s", strerror(errno));
		return EXIT_LFI_FAILED;
	}
	*child = fork();
	if (*child == 0)
		become_command(launch, failure[1]);
	if (*child < 0) {
		executable_failed(launch->command[0], errno);
		status = EXIT_LFI_FAILED;
	}
	close(failure[1]);
	if (*child > 0 && read(failure[0], &error, sizeof(error)) > 0) {
		waitpid(*child, NULL, 0);
		status = executable_failed(launch->command[0], error);
	}
	close(failure[0]);
	return status;
}

/*
 * Ctrl-C signals the whole process group. Passing it on would give mpirun a second SIGINT, which
 * makes it skip its clean-up.
 */
static bool child_got_it_too(const siginfo_t *signal, pid_t child)
{
	return (signal->si_signo == SIGINT || signal->si_signo == SIGQUIT) &&
	       signal->si_code == SI_KERNEL && getpgid(child) == getpgrp();
}

int launch_wait(pid_t child)
{
	const sigset_t awaited = awaited_signals();

	for (;;) {
		siginfo_t signal;
		int status;
		const pid_t ended = waitpid(child, &status, WNOHANG);

		if (ended)
			return ended == child ? status : W_EXITCODE(EXIT_LFI_FAILED, 0);
		if (sigwaitinfo(&awaited, &signal) > 0 && signal.si_signo != SIGCHLD &&
		    !child_got_it_too(&signal, child))
			kill(child, signal.si_signo);
	}
}

int end_like_child(int wait_status)
{
	const int number = WTERMSIG(wait_status);
	sigset_t only;

	if (!WIFSIGNALED(wait_status))
		return WEXITSTATUS(wait_status);
	/* A core file of lfi would overwrite the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
	raise(number);
	return EXIT_SIGNAL_BASE + number;
}

int launch_in_worker(int (*work)(void *subject), void *subject)
{
	pid_t worker;

	take_over_signals();
	worker = fork();
	if (worker < 0) {
		tell("cannot start a process: %s", strerror(errno));
		return EXIT_LFI_FAILED;
	}
	if (worker)
		return end_like_child(launch_wait(worker));
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	return work(subject);
}
