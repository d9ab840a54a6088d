#include "base/heap.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define AREA_BYTES ((size_t)256 * 1024)

/* Precedes each block that is not malloc()'s. */
struct block_header {
	_Alignas(max_align_t) size_t size;
};

static bool avoids_malloc;
static char *area;
static size_t room;

void heap_avoid_malloc(void)
{
	avoids_malloc = true;
}

void *heap_allocate(size_t count, size_t size)
{
	struct block_header *head;
	size_t needed;

	if (!avoids_malloc)
		return calloc(count, size);
	if (__builtin_mul_overflow(count, size, &size) || size > PTRDIFF_MAX)
		return NULL;
	needed = sizeof(*head) + roundup(size, sizeof(*head));
	if (needed > room) {
		area = mmap(NULL, needed + AREA_BYTES, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		room = area == MAP_FAILED ? 0 : needed + AREA_BYTES;
	}
	if (needed > room)
		return NULL;
	head = (struct block_header *)area;
	head->size = size;
	area += needed;
	room -= needed;
	return head + 1;
}

void *heap_resize(void *memory, size_t count, size_t size)
{
	void *moved;

	if (!avoids_malloc)
		return reallocarray(memory, count, size);
	moved = heap_allocate(count, size);
	if (moved && memory)
		memcpy(moved, memory, MIN(count * size, ((struct block_header *)memory - 1)->size));
	return moved;
}

void heap_free(void *memory)
{
	if (!avoids_malloc)
		free(memory);
}

void *heap_copy(const void *bytes, size_t size)
{
	void *copy = heap_resize(NULL, 1, size);

	return copy ? memcpy(copy, bytes, size) : NULL;
}

char *heap_format(const char *format, va_list arguments)
{
	va_list again;
	char *string;
	int length;

	va_copy(again, arguments);
	length = vsnprintf(NULL, 0, format, again);
	va_end(again);
	string = length < 0 ? NULL : heap_resize(NULL, 1, (size_t)length + 1);
	if (string)
		vsnprintf(string, (size_t)length + 1, format, arguments);
	return string;
}
