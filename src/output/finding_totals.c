#include "output/finding_totals.h"

#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/findings.h"

size_t count_findings(const struct job *job)
{
	size_t count = 0;

	for (size_t i = 0; i < job->process_count; i++)
		count += job->processes[i].finding_count;
	return count;
}

static int by_check_and_site(const void *left, const void *right)
{
	const struct finding_total *a = left, *b = right;

	return compare_findings(a->earliest, b->earliest);
}

static int by_time(const void *left, const void *right)
{
	const struct finding_total *a = left, *b = right;

	return COMPARE(a->earliest->first.first_ns, b->earliest->first.first_ns);
}

static void fold_like(struct finding_totals *totals)
{
	struct finding_total *total = NULL;

	for (size_t i = 0; i < totals->count; i++) {
		const struct finding_total part = totals->items[i];

		if (!total || by_check_and_site(total, &part)) {
			total = total ? total + 1 : totals->items;
			*total = part;
			total->processes = &totals->processes[i];
		} else if (by_time(&part, total) < 0) {
			total->earliest = part.earliest;
			total->earliest_in = part.earliest_in;
		}
		total->count += part.earliest->count;
		total->processes[total->process_count++] = part.earliest_in;
	}
	totals->count = total ? (size_t)(total - totals->items) + 1 : 0;
}

bool total_findings(const struct job *job, struct finding_totals *totals)
{
	const size_t room = count_findings(job) + 1;

	*totals = (struct finding_totals){
		.items = heap_allocate(room, sizeof(*totals->items)),
		.processes = (const struct process **)heap_allocate(room, sizeof(void *)),
	};
	if (!totals->items || !totals->processes)
		return false;
	for (size_t i = 0; i < job->process_count; i++)
		for (size_t j = 0; j < job->processes[i].finding_count; j++)
			totals->items[totals->count++] =
				(struct finding_total){ .earliest = &job->processes[i].findings[j],
							.earliest_in = &job->processes[i] };
	array_sort(totals->items, totals->count, sizeof(*totals->items), by_check_and_site);
	fold_like(totals);
	array_sort(totals->items, totals->count, sizeof(*totals->items), by_time);
	return true;
}

void finding_totals_free(struct finding_totals *totals)
{
	heap_free(totals->items);
	heap_free((void *)totals->processes);
}
