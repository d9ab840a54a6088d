/* An ops table as an array of words: its `size`, then its slots. */
#ifndef LFI_OBJECTS_TABLE_H
#define LFI_OBJECTS_TABLE_H

#include "ops/ops.h"

#define SMALLEST_PAGE 4096

/* It asks the kernel, so it is for the first byte of a page that may not be there. */
bool memory_is_readable(const void *address);

/* How many words of @source exist. Its `size` may be 0, too large, or that of a newer release. */
size_t table_words(enum table table, void *const *source);

/* How many words a copy needs, so that every slot that lfi knows can be read from it. */
size_t table_capacity(enum table table, size_t words);

/* Reads a word that may lie past the end of a table whose `size` is too large. */
void *table_read(void *const *source, size_t index);

/* Where an object that has such a table keeps its pointer. */
void ***table_pointer(const void *fid, enum table table);

#endif
