#include "results/reader/array.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/heap.h"

void *array_append(void *array_address, size_t *count, size_t element_size)
{
	char *array;

	memcpy((void *)&array, array_address, sizeof(array));
	if ((*count & (*count - 1)) == 0) {
		array = heap_resize(array, *count ? *count * 2 : 1, element_size);
		if (!array)
			return NULL;
		memcpy(array_address, (const void *)&array, sizeof(array));
	}
	return memset(array + (*count)++ * element_size, 0, element_size);
}

static void merge(char *to, const char *left, const char *middle, const char *end, size_t size,
		  int (*compare)(const void *, const void *))
{
	for (const char *right = middle; left < middle || right < end; to += size) {
		const char **from = right == end || (left < middle && compare(left, right) <= 0)
					    ? &left
					    : &right;

		memcpy(to, *from, size);
		*from += size;
	}
}

void array_sort(void *array, size_t count, size_t element_size,
		int (*compare)(const void *, const void *))
{
	char *const items = array,
		    *merged = count > 1 ? heap_resize(NULL, count, element_size) : NULL;
	const size_t total = count * element_size;

	/* qsort() can do without memory. */
	if (count > 1 && !merged)
		qsort(array, count, element_size, compare);
	for (size_t run = element_size; merged && run < total; run *= 2) {
		for (size_t start = 0; start < total; start += 2 * run)
			merge(merged + start, items + start, items + MIN(start + run, total),
			      items + MIN(start + 2 * run, total), element_size, compare);
		memcpy(items, merged, total);
	}
	heap_free(merged);
}
