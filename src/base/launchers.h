/* What the launcher that started this process says of it, through the environment. */
#ifndef LFI_BASE_LAUNCHERS_H
#define LFI_BASE_LAUNCHERS_H

#include <stdint.h>

/* This process's rank, from its launcher's variables; -1 for none. */
int32_t rank_from_environment(void);
/* The number of ranks, from the launcher that gave that rank; 0 if it is not known. */
uint32_t job_size_from_environment(void);

#endif
