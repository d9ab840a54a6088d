/* Built into the program, and into a library that it loads later. */
#ifndef LFI_TESTS_MEMORY_CALLS_H
#define LFI_TESTS_MEMORY_CALLS_H

#include <stddef.h>

/* These two use system calls, which no patcher sees. The pages are at @at, unless it is NULL. */
char *raw_map(void *at, size_t size);
/* Attaches a new segment, which goes when the process does. */
char *raw_attach(size_t size, int *id);

/* Makes each call so that it works, then so that it fails, and prints a line for each. */
void make_calls(void);

#endif
