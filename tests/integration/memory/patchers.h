/* Installs the real memory patchers of other projects, and asks what they saw. */
#ifndef LFI_TESTS_MEMORY_PATCHERS_H
#define LFI_TESTS_MEMORY_PATCHERS_H

#include <stddef.h>

void patchers_start_memhooks(void);
void patchers_start_open_mpi(void);
void patchers_start_ucx(void);

void patchers_watch(void *address, size_t size);
/* How often the patcher has reported the release of what is watched. */
int patchers_noticed(void);

#endif
