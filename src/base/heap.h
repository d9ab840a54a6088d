/*
 * The memory of the reader and the text report. It is malloc()'s, except for the summary: exit()
 * may be called by a signal handler that has interrupted malloc(). So that code must not use what
 * allocates inside the C library either, such as a FILE, asprintf(), qsort() or tsearch().
 */
#ifndef LFI_BASE_HEAP_H
#define LFI_BASE_HEAP_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/macros.h"

/* From now on, takes memory straight from the kernel and never gives it back. */
void heap_avoid_malloc(void);

/* As calloc(), reallocarray() and free(). */
void *heap_allocate(size_t count, size_t size);
void *heap_resize(void *memory, size_t count, size_t size);
void heap_free(void *memory);

/* These give NULL if memory ran out. */
void *heap_copy(const void *bytes, size_t size);
char *heap_format(const char *format, va_list arguments) PRINTF_LIKE(1, 0);

#endif
