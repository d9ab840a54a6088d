#include "cli/diff/tally.h"

#include <string.h>

#include "base/heap.h"
#include "results/reader/array.h"

static struct tally_row *find_or_add(struct diff_tally *tally, const char *name)
{
	struct tally_row *row;
	char *copy;

	for (size_t i = 0; i < tally->count; i++)
		if (strcmp(tally->rows[i].name, name) == 0)
			return &tally->rows[i];
	copy = heap_copy(name, strlen(name) + 1);
	row = copy ? ARRAY_APPEND(tally->rows, tally->count) : NULL;
	if (row)
		row->name = copy;
	else
		heap_free(copy);
	return row;
}

struct tally_row *tally_add(struct diff_tally *tally, const char *name, enum side side,
			    const void *subject, uint64_t count)
{
	struct tally_row *row = find_or_add(tally, name);

	if (!row)
		return NULL;
	row->counts[side] += count;
	row->subjects[side] = row->subjects[side] ?: subject;
	return row;
}

void tally_free(struct diff_tally *tally)
{
	for (size_t i = 0; i < tally->count; i++)
		heap_free(tally->rows[i].name);
	heap_free(tally->rows);
}
