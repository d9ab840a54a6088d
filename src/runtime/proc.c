#include "runtime/proc.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum stat_field {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_START = 22,
};

size_t proc_read_file(const char *path, char *buffer, size_t size)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length = 0;

	if (fd >= 0) {
		length = read(fd, buffer, size - 1);
		close(fd);
	}
	if (length < 0)
		length = 0;
	buffer[length] = '\0';
	return (size_t)length;
}

/* Field 2 is the program's name in brackets, and may itself hold brackets and spaces. */
static const char *find_field(const char *line, enum stat_field wanted)
{
	const char *at = strrchr(line, ')');

	for (enum stat_field field = STAT_STATE; at && field <= wanted; field++)
		at = strchr(at + 1, ' ');
	return at ? at + 1 : "";
}

bool proc_read_stat(pid_t pid, struct proc_stat *stat)
{
	char path[32] = "/proc/self/stat", line[1024];

	if (pid != PROC_SELF)
		snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	proc_read_file(path, line, sizeof(line));
	*stat = (struct proc_stat){
		.is_zombie = *find_field(line, STAT_STATE) == 'Z',
		.is_stopped = *find_field(line, STAT_STATE) == 'T',
		.parent = (pid_t)strtol(find_field(line, STAT_PARENT), NULL, 10),
		.start_ticks = strtoull(find_field(line, STAT_START), NULL, 10),
	};
	return *find_field(line, STAT_START);
}

void proc_read_boot_id(char id[BOOT_ID_SIZE])
{
	proc_read_file("/proc/sys/kernel/random/boot_id", id, BOOT_ID_SIZE);
	id[strcspn(id, "\n")] = '\0';
}

void proc_read_cmdline(char *buffer, size_t size)
{
	const size_t length = proc_read_file("/proc/self/cmdline", buffer, size);

	for (size_t i = 0; i + 1 < length; i++) {
		if (!buffer[i])
			buffer[i] = ' ';
	}
}

int fd_move_aside(int fd)
{
	int moved = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, LOWEST_FD);

	/* Under a low limit on descriptors, it must still not stand in for a closed stdout. */
	if (moved < 0 && fd >= 0 && fd <= STDERR_FILENO)
		moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (moved < 0)
		return fd;
	close(fd);
	return moved;
}
