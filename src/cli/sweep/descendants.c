#include "cli/sweep/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "cli/message.h"
#include "runtime/proc.h"

/* Parents are read one at a time, so reused ids could form a ring. */
#define MAX_GENERATIONS 1024

bool descendants_adopt(void)
{
	char self[32] = "";

	/* If /proc is that of another pid namespace, its ids mean other processes here. */
	if (readlink("/proc/self", self, sizeof(self) - 1) < 0 ||
	    strtol(self, NULL, 10) != getpid()) {
		tell("a sweep needs the /proc of its own PID namespace, to end a run that hangs");
		return false;
	}
	if (prctl(PR_SET_CHILD_SUBREAPER, 1) == 0)
		return true;
	tell("cannot keep track of the command's processes: %s", strerror(errno));
	return false;
}

bool is_descendant(pid_t pid)
{
	const pid_t self = getpid();
	struct proc_stat stat;

	for (int i = 0; i < MAX_GENERATIONS && pid > 0 && proc_read_stat(pid, &stat); i++) {
		if (stat.parent == self)
			return true;
		pid = stat.parent;
	}
	return false;
}

void descendants_signal(int number)
{
	DIR *proc = opendir("/proc");

	if (!proc)
		return;
	for (const struct dirent *entry = readdir(proc); entry; entry = readdir(proc)) {
		const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (is_descendant(pid))
			kill(pid, number);
	}
	closedir(proc);
}
