/* The times from post to completion, over the whole job. */

#include "base/heap.h"
#include "output/text/table.h"
#include "results/reader/array.h"

static int compare_latencies(const void *left, const void *right)
{
	const struct process_latency *a = left, *b = right;
	const int order = compare_channels(&a->channel, &b->channel);

	return order ? order : strcmp(a->op, b->op);
}

/* The copies share their buckets with the job. */
static struct process_latency *sorted_latencies(struct page *page, size_t *count)
{
	struct process_latency *all = NULL;

	for (size_t i = 0; i < page->job->process_count; i++) {
		const struct process *process = &page->job->processes[i];

		for (size_t j = 0; j < process->latency_count; j++) {
			struct process_latency *added = ARRAY_APPEND(all, *count);

			if (added)
				*added = process->latencies[j];
			else
				page->out_of_memory = true;
		}
	}
	array_sort(all, *count, sizeof(*all), compare_latencies);
	return all;
}

void print_latencies(struct page *page)
{
	struct text_table table = { .page = page,
				    .heading = "Time from post to completion",
				    .columns = { { "op", COLUMN_WORD },
						 { "provider", COLUMN_NAME },
						 { "endpoint", COLUMN_WORD },
						 { "completed", COLUMN_NUMBER },
						 { "p50", COLUMN_NUMBER },
						 { "p99", COLUMN_NUMBER },
						 { "max", COLUMN_NUMBER } } };
	size_t count = 0;
	struct process_latency *all = sorted_latencies(page, &count);

	for (size_t next = 0; next < count;) {
		const struct process_latency *first = &all[next];
		struct times sum = { 0 };

		for (; next < count && compare_latencies(first, &all[next]) == 0; next++)
			page->out_of_memory |= !times_add(&sum, &all[next].times);
		TABLE_ROW(&table, first->op, first->channel.provider, first->channel.endpoint,
			  as_count(sum.count).text, as_duration(times_percentile(&sum, 50)).text,
			  as_duration(times_percentile(&sum, 99)).text,
			  as_duration(sum.max_ns).text);
		times_free(&sum);
	}
	table_finish(&table);
	heap_free(all);
}
