#include "results/reader/array.h"

#include <stdlib.h>
#include <string.h>

void *array_append(void *array_address, size_t *count, size_t element_size)
{
	char *array;

	memcpy((void *)&array, array_address, sizeof(array));
	if ((*count & (*count - 1)) == 0) {
		array = reallocarray(array, *count ? *count * 2 : 1, element_size);
		if (!array)
			return NULL;
		memcpy(array_address, (const void *)&array, sizeof(array));
	}
	return memset(array + (*count)++ * element_size, 0, element_size);
}

void array_sort(void *array, size_t count, size_t element_size,
		int (*compare)(const void *, const void *))
{
	if (count)
		qsort(array, count, element_size, compare);
}
