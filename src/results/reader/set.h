/* A sorted set. tsearch() would do, but it calls malloc(); see base/heap.h. */
#ifndef LFI_RESULTS_READER_SET_H
#define LFI_RESULTS_READER_SET_H

#include <stddef.h>

/* NULL is an empty one. */
struct set;

typedef int compare_fn(const void *, const void *);

/* NULL if no item equals @key. */
void *set_find(struct set *set, const void *key, compare_fn *compare);

/* Adds a copy of @item, which no other may equal, and returns it; NULL if memory ran out. */
void *set_add(struct set **set, const void *item, size_t size, compare_fn *compare);

void set_free(struct set *set);

#endif
