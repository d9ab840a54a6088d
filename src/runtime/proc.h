/* What /proc says of a process, and of this boot. */
#ifndef LFI_RUNTIME_PROC_H
#define LFI_RUNTIME_PROC_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define BOOT_ID_SIZE 64
#define PROC_SELF 0

struct proc_stat {
	bool is_zombie;
	bool is_stopped; /* by a signal */
	pid_t parent;
	uint64_t start_ticks;
};

/* Reads a small file into a NUL-terminated @buffer. Returns the length, 0 if it cannot. */
size_t proc_read_file(const char *path, char *buffer, size_t size);

/* False, with @stat zeroed, if there is no such process. */
bool proc_read_stat(pid_t pid, struct proc_stat *stat);
/* Empty if it is not known. */
void proc_read_boot_id(char id[BOOT_ID_SIZE]);

/* This process's arguments, joined by spaces; cut if they do not fit. */
void proc_read_cmdline(char *buffer, size_t size);

/* Out of the way of programs that count on getting the lowest free descriptor. */
#define LOWEST_FD 200

/* Gives @fd, which may be negative, such a number if it can. Returns the one that it has then. */
int fd_move_aside(int fd);

#endif
