#include "intercept/memory/segments.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <unistd.h>

#include "base/macros.h"

/* Of a line of /proc/self/maps: enough for the columns, and for the start of the name. */
#define LINE_START 128
#define COLUMNS_BEFORE_INODE 4

size_t segment_size(int id)
{
	KEEP_ERRNO();
	struct shmid_ds segment;

	return shmctl(id, IPC_STAT, &segment) ? 0 : segment.shm_segsz;
}

/* The kernel shows a segment's id as its inode. */
static size_t size_in_line(const char *line, const void *address)
{
	if (strtoull(line, NULL, 16) != (uintptr_t)address || !strstr(line, " /SYSV"))
		return 0;
	for (int i = 0; line && i < COLUMNS_BEFORE_INODE; i++)
		line = strchr(line + 1, ' ');
	return line ? segment_size((int)strtol(line, NULL, 10)) : 0;
}

size_t segment_size_at(const void *address)
{
	KEEP_ERRNO();
	const int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	char buffer[1024], line[LINE_START];
	size_t size = 0, length = 0;
	ssize_t count;

	if (fd < 0)
		return 0;
	while (!size && (count = read(fd, buffer, sizeof(buffer))) > 0) {
		for (ssize_t i = 0; !size && i < count; i++) {
			if (buffer[i] == '\n') {
				line[length] = '\0';
				size = size_in_line(line, address);
				length = 0;
			} else if (length < sizeof(line) - 1) {
				line[length++] = buffer[i];
			}
		}
	}
	close(fd);
	return size;
}
