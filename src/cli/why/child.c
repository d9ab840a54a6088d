#include "cli/why/child.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/compat.h"
#include "cli/why/search.h"

#define POLL_MICROSECONDS 2000

struct child_answer {
	struct replay replay;
	bool is_whole;
};

static bool take_environment(const struct process_library *library, const bool *unsets)
{
	char **inherited = environ;
	static char *empty[] = { NULL };
	bool is_set = true;

	environ = empty;
	for (; *inherited; inherited++)
		if (strncmp(*inherited, "FI_", 3) != 0)
			is_set &= !putenv(*inherited);
	/* The log's variables would have it write where the job did. */
	for (size_t i = 0; i < library->variable_count; i++)
		if (!unsets[i] && strncmp(library->variables[i], "FI_LOG_", 7) != 0)
			is_set &= !putenv((char *)library->variables[i]);
	/* The libraries of psm catch a crash, and leave a backtrace in the working folder. */
	return is_set && !setenv("LFI_DISABLE", "1", 1) && !setenv("IPATH_NO_BACKTRACE", "1", 1) &&
	       !setenv("HFI_NO_BACKTRACE", "1", 1);
}

static void keep_to_itself(void)
{
	int (*detach)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, "lfi_detach");
	const int nowhere = open("/dev/null", O_RDWR);

	/* Under a site-wide preload, the replay would be given faults and a result file. */
	if (detach)
		detach();
	for (int fd = 0; nowhere >= 0 && fd <= STDERR_FILENO; fd++)
		dup2(nowhere, fd);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

static void load_and_search(const struct process_setup *setup, struct replay *replay)
{
	struct fabric_functions fabric;
	void *handle;

	if (!take_environment(&setup->library, replay->unsets)) {
		SET_OBSTACLE(replay, "there is not enough memory");
		return;
	}
	handle = dlopen(setup->library.path, RTLD_LAZY | RTLD_GLOBAL);
	if (!handle) {
		SET_OBSTACLE(replay, "its libfabric does not load: %s", dlerror());
		return;
	}
	fabric.getinfo = (__typeof__(fabric.getinfo))dlsym(handle, "fi_getinfo");
	fabric.freeinfo = (__typeof__(fabric.freeinfo))dlsym(handle, "fi_freeinfo");
	fabric.version = (__typeof__(fabric.version))dlsym(handle, "fi_version");
	if (fabric.getinfo && fabric.freeinfo && fabric.version)
		search_hints(&fabric, &setup->refusal, &replay->hints);
	else
		SET_OBSTACLE(replay, "%s is not a libfabric", setup->library.path);
}

/* False if it had to be killed. */
static bool await(pid_t child, uint64_t deadline, int *status)
{
	while (!waitpid(child, status, WNOHANG)) {
		if (clock_monotonic() > deadline) {
			/* It is not waited for: a driver may never let it go. */
			kill(child, SIGKILL);
			return false;
		}
		usleep(POLL_MICROSECONDS);
	}
	return true;
}

static void run_child(const struct process_setup *setup, struct replay *replay, uint64_t deadline,
		      struct child_answer *answer)
{
	int status = 0;
	pid_t child;

	answer->replay = *replay;
	signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (!child) {
		keep_to_itself();
		load_and_search(setup, &answer->replay);
		answer->is_whole = true;
		_exit(EXIT_SUCCESS);
	}
	if (child < 0)
		SET_OBSTACLE(replay, "no child can be started: %s", strerror(errno));
	else if (!await(child, deadline, &status))
		SET_OBSTACLE(replay, "libfabric did not answer in time");
	else if (WIFSIGNALED(status))
		SET_OBSTACLE(replay, "the child that made it crashed (SIG%s)",
			     sigabbrev_np(WTERMSIG(status)) ?: "RT");
	else if (!answer->is_whole)
		SET_OBSTACLE(replay, "the child that made it ended early, with status %d",
			     WEXITSTATUS(status));
	else
		*replay = answer->replay;
}

void child_replay(const struct process_setup *setup, struct replay *replay, uint64_t deadline)
{
	struct child_answer *answer = mmap(NULL, sizeof(*answer), PROT_READ | PROT_WRITE,
					   MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	replay->hints = (struct concessions){ 0 };
	if (answer == MAP_FAILED) {
		SET_OBSTACLE(replay, "there is not enough memory");
		return;
	}
	run_child(setup, replay, deadline, answer);
	munmap(answer, sizeof(*answer));
}
