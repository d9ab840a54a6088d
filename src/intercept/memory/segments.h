/* The sizes of System V segments, which shmat() and shmdt() do not name. 0 if it is not known. */
#ifndef LFI_INTERCEPT_MEMORY_SEGMENTS_H
#define LFI_INTERCEPT_MEMORY_SEGMENTS_H

#include <stddef.h>

size_t segment_size(int id);
/* Of the one that is attached at @address. It does not allocate. */
size_t segment_size_at(const void *address);

#endif
