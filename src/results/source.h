/* Where the reader gets its bytes: a file, or this process's own memory. */
#ifndef LFI_RESULTS_SOURCE_H
#define LFI_RESULTS_SOURCE_H

#include <stddef.h>
#include <stdint.h>

/* Returns how many bytes it could read. */
typedef size_t read_fn(void *from, uint64_t offset, void *bytes, size_t length);

#endif
