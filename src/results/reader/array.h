/* Arrays that grow by doubling. The capacity follows from the count, so it is not stored. */
#ifndef LFI_RESULTS_READER_ARRAY_H
#define LFI_RESULTS_READER_ARRAY_H

#include <stddef.h>

/* Adds a zeroed element to @array and counts it. NULL, with both unchanged, if memory ran out. */
#define ARRAY_APPEND(array, count) \
	((__typeof__(array))array_append((void *)&(array), &(count), sizeof(__typeof__(*(array)))))

void *array_append(void *array_address, size_t *count, size_t element_size);

/* As qsort(), which calls malloc(); see base/heap.h. Equal elements keep their order. */
void array_sort(void *array, size_t count, size_t element_size,
		int (*compare)(const void *, const void *));

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
