#include "results/reader/state.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "results/layout.h"
#include "runtime/proc.h"

static bool is_this_boot(const char *boot_id)
{
	char ours[BOOT_ID_SIZE];

	proc_read_boot_id(ours);
	return strcmp(ours, boot_id) == 0;
}

static bool pid_is_alive(const struct process *process)
{
	struct proc_stat stat;

	return process->pid > 0 && proc_read_stat(process->pid, &stat) && !stat.is_zombie &&
	       stat.start_ticks == process->start_ticks;
}

static bool is_running(const struct process *process, int fd)
{
	if (process->locks_file) {
		if (flock(fd, LOCK_SH | LOCK_NB) == 0) {
			flock(fd, LOCK_UN);
			return false;
		}
		if (errno == EWOULDBLOCK)
			return true;
	}
	return !process->elsewhere && is_this_boot(process->boot_id) && pid_is_alive(process);
}

static bool has_exited_since(int fd)
{
	struct result_header header;

	return pread(fd, &header, sizeof(header), 0) == (ssize_t)sizeof(header) &&
	       (header.flags & RESULT_EXITED);
}

void process_find_state(struct job *job, struct process *process, int fd)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	process->elsewhere = strcmp(host, process->host) != 0;
	if (process->state == PROCESS_EXITED)
		return;
	/*
	 * A process that exited during the read is shown as running, as its counts are from then.
	 */
	if (is_running(process, fd) || has_exited_since(fd))
		process->state = PROCESS_RUNNING;
	else if (process->elsewhere &&
		 !process_warn(job, process,
			       "shown as ended, but may be running: the state of a process on "
			       "another host cannot be seen from here"))
		job->out_of_memory = true;
}
