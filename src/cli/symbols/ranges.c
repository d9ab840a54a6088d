#include "cli/symbols/ranges.h"

#include "results/reader/array.h"

void ranges_add(struct ranges *ranges, struct owned_range range)
{
	/* The linker moves the code that it discards to address 0. */
	struct owned_range *added = range.start && range.start < range.end
					    ? ARRAY_APPEND(ranges->list, ranges->count)
					    : NULL;

	if (added)
		*added = range;
}

static int compare_ranges(const void *left, const void *right)
{
	const struct owned_range *a = left, *b = right;

	return COMPARE(a->start, b->start);
}

void ranges_sort(struct ranges *ranges)
{
	array_sort(ranges->list, ranges->count, sizeof(*ranges->list), compare_ranges);
}

const struct owned_range *ranges_find(const struct ranges *ranges, uint64_t address)
{
	size_t low = 0, high = ranges->count;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (ranges->list[middle].start <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low && address < ranges->list[low - 1].end ? &ranges->list[low - 1] : NULL;
}
