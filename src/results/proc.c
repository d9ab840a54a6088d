#include "results/proc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "results/file.h"

enum stat_field {
	STAT_STATE = 3,
	STAT_PARENT = 4,
	STAT_START = 22,
};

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
	file_read_small(path, line, sizeof(line));
	*stat = (struct proc_stat){
		.is_zombie = *find_field(line, STAT_STATE) == 'Z',
		.parent = (pid_t)strtol(find_field(line, STAT_PARENT), NULL, 10),
		.start_ticks = strtoull(find_field(line, STAT_START), NULL, 10),
	};
	return *find_field(line, STAT_START);
}

void proc_read_boot_id(char id[BOOT_ID_SIZE])
{
	file_read_small("/proc/sys/kernel/random/boot_id", id, BOOT_ID_SIZE);
	id[strcspn(id, "\n")] = '\0';
}

void proc_read_cmdline(char *buffer, size_t size)
{
	const size_t length = file_read_small("/proc/self/cmdline", buffer, size);

	for (size_t i = 0; i + 1 < length; i++) {
		if (!buffer[i])
			buffer[i] = ' ';
	}
}
