/* The times from post to completion, over the whole job. */

#include "output/text/table.h"
#include "output/totals.h"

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
	struct latency_totals totals;

	page->out_of_memory |= !total_latencies(page->job, &totals);
	for (size_t i = 0; i < totals.count; i++) {
		const struct process_latency *total = &totals.items[i];
		const struct times *times = &total->times;

		TABLE_ROW(&table, total->op, total->channel.provider, total->channel.endpoint,
			  as_count(times->count).text,
			  as_duration(times_percentile(times, 50)).text,
			  as_duration(times_percentile(times, 99)).text,
			  as_duration(times->max_ns).text);
	}
	table_finish(&table);
	latency_totals_free(&totals);
}
