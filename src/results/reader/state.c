#include "results/reader/state.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "results/file.h"
#include "results/layout.h"

#define STAT_FIELD_STATE 3
#define STAT_FIELD_START 22

static bool is_this_boot(const char *boot_id)
{
	char ours[64];

	file_read_small("/proc/sys/kernel/random/boot_id", ours, sizeof(ours));
	ours[strcspn(ours, "\n")] = '\0';
	return strcmp(ours, boot_id) == 0;
}

static bool pid_is_alive(const struct process *process)
{
	char path[32], stat[1024];
	const char *field;

	snprintf(path, sizeof(path), "/proc/%d/stat", process->pid);
	file_read_small(path, stat, sizeof(stat));
	/* Field 2 is the program's name in brackets, and may itself hold brackets and spaces. */
	field = strrchr(stat, ')');
	for (int number = STAT_FIELD_STATE; field && number <= STAT_FIELD_START; number++) {
		field = strchr(field + 1, ' ');
		if (field && number == STAT_FIELD_STATE && field[1] == 'Z')
			return false;
	}
	return field && strtoull(field + 1, NULL, 10) == process->start_ticks;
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

void settle_state(struct job *job, struct process *process, int fd)
{
	char host[HOST_NAME_MAX + 1] = "";

	gethostname(host, sizeof(host) - 1);
	process->elsewhere = strcmp(host, process->host) != 0;
	if (process->state == PROCESS_EXITED)
		return;
	/* One that exits while it is being read did not die: the counts are from when it ran. */
	if (is_running(process, fd) || has_exited_since(fd))
		process->state = PROCESS_RUNNING;
	else if (process->elsewhere &&
		 !process_warn(job, process,
			       "shown as died, but may be running: the state of a process on "
			       "another host cannot be seen from here"))
		job->out_of_memory = true;
}
