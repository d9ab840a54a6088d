/* Objects that exited processes left open, and closes that the provider refused. */

#include "base/heap.h"
#include "output/text/table.h"
#include "results/reader/array.h"

struct leftover {
	const struct process_objects *objects;
	const struct process *process;
	uint64_t count;
};

typedef uint64_t count_fn(const struct process *process, const struct process_objects *objects);

/* Only exited processes count: the others have had no chance to close their objects. */
static uint64_t count_open(const struct process *process, const struct process_objects *objects)
{
	return process->state == PROCESS_EXITED ? less_or_zero(objects->opened, objects->closed)
						: 0;
}

static uint64_t count_busy(const struct process *process, const struct process_objects *objects)
{
	(void)process;
	return objects->busy;
}

static int compare_kinds(const struct leftover *a, const struct leftover *b)
{
	const int order = strcmp(a->objects->channel.provider, b->objects->channel.provider);

	return order ? order : strcmp(a->objects->kind, b->objects->kind);
}

static int compare_leftovers(const void *left, const void *right)
{
	const struct leftover *a = left, *b = right;
	const int order = compare_kinds(a, b);

	return order ? order : COMPARE(a->process, b->process);
}

static struct leftover *find_leftovers(struct page *page, count_fn *count_of, size_t *count)
{
	struct leftover *leftovers = NULL;

	for (size_t i = 0; i < page->job->process_count; i++) {
		const struct process *process = &page->job->processes[i];

		for (size_t j = 0; j < process->object_count; j++) {
			const struct leftover found = { &process->objects[j], process,
							count_of(process, &process->objects[j]) };
			struct leftover *added =
				found.count ? ARRAY_APPEND(leftovers, *count) : NULL;

			if (added)
				*added = found;
			else if (found.count)
				page->out_of_memory = true;
		}
	}
	array_sort(leftovers, *count, sizeof(*leftovers), compare_leftovers);
	return leftovers;
}

static void print_leftovers(struct page *page, const char *heading, count_fn *count_of)
{
	struct text_table table = { .page = page,
				    .heading = heading,
				    .columns = { { "kind", COLUMN_NAME },
						 { "provider", COLUMN_NAME },
						 { "count", COLUMN_NUMBER },
						 { "in", COLUMN_NAME } } };
	size_t count = 0;
	struct leftover *leftovers = find_leftovers(page, count_of, &count);
	const struct process **owners =
		(const struct process **)page_allocate(page, count, sizeof(void *));

	for (size_t next = 0; owners && next < count;) {
		const struct leftover *first = &leftovers[next];
		char buffer[256];
		struct text where = TEXT_IN(buffer);
		size_t owner_count = 0;
		uint64_t sum = 0;

		for (; next < count && compare_kinds(first, &leftovers[next]) == 0; next++) {
			sum += leftovers[next].count;
			if (!owner_count || owners[owner_count - 1] != leftovers[next].process)
				owners[owner_count++] = leftovers[next].process;
		}
		if (page->job->process_count > 1)
			text_add_processes(&where, owners, owner_count);
		TABLE_ROW(&table, first->objects->kind, first->objects->channel.provider,
			  as_count(sum).text, text_string(&where));
	}
	table_finish(&table);
	heap_free((void *)owners);
	heap_free(leftovers);
}

void print_objects(struct page *page)
{
	print_leftovers(page, "Objects still open at exit", count_open);
	print_leftovers(page, "Closes that failed with -FI_EBUSY", count_busy);
}
