/* A line for each process; in a large job, only for those that differ from the rest. */

#include "base/heap.h"
#include "output/process_totals.h"
#include "output/text/table.h"

#define MAX_UNFOLDED 16

struct listing {
	struct text_table table;
	struct process_totals totals;
	bool programs_differ;
	bool hosts_differ;
	bool has_counts;
};

static void add_line(struct listing *listing, const char *const who[5], const uint64_t *measures)
{
	if (!listing->has_counts) {
		TABLE_ROW(&listing->table, who[0], who[1], who[2], who[3], who[4]);
		return;
	}
	TABLE_ROW(&listing->table, who[0], who[1], who[2], who[3], who[4],
		  as_count(measures[MEASURE_OK]).text, as_bytes(measures[MEASURE_BYTES]).text,
		  as_count(measures[MEASURE_AGAIN]).text, as_count(measures[MEASURE_ERRORS]).text,
		  as_count(measures[MEASURE_INJECTED]).text);
}

static void add_process(struct listing *listing, const struct process_total *total)
{
	static const char states[PROCESS_STATE_COUNT][8] = { [PROCESS_EXITED] = "exited",
							     [PROCESS_RUNNING] = "RUNNING",
							     [PROCESS_DIED] = "NO EXIT" };
	const struct process *process = total->process;
	const struct label rank = as_plain((uint32_t)process->rank);
	const struct label pid = as_plain((uint32_t)process->pid);
	const char *const who[] = { process->rank < 0 ? NULL : rank.text,
				    listing->programs_differ ? process->program : NULL,
				    listing->hosts_differ ? process->host : NULL, pid.text,
				    states[process->state] };

	add_line(listing, who, total->measures);
}

static void print_listing(struct listing *listing)
{
	struct page *page = listing->table.page;
	const bool is_folded = listing->totals.count > MAX_UNFOLDED && !page->options.all;
	size_t hidden = 0;

	if (is_folded) {
		listing->table.heading = "Processes: the first, and those that stand out";
		page->out_of_memory |= !mark_outliers(&listing->totals);
	}
	for (size_t i = 0; i < listing->totals.count; i++)
		if (!is_folded || listing->totals.items[i].stands_out)
			add_process(listing, &listing->totals.items[i]);
		else
			hidden++;
	if (is_folded && listing->has_counts)
		add_line(listing, (const char *[5]){ [4] = "median" }, listing->totals.medians);
	table_finish(&listing->table);
	if (hidden)
		page_paragraph(page, "  ", "%s more are folded away; `lfi report --all` lists them",
			       as_count(hidden).text);
}

void print_processes(struct page *page)
{
	const struct job *job = page->job;
	struct listing listing = {
		.table = { .page = page,
			   .heading = "Processes",
			   .columns = { { "rank", COLUMN_NUMBER },
					{ "program", COLUMN_NAME },
					{ "host", COLUMN_NAME },
					{ "pid", COLUMN_NUMBER },
					{ "state", COLUMN_WORD },
					{ "data ops", COLUMN_NUMBER },
					{ "sent+RMA", COLUMN_NUMBER },
					{ "retries", COLUMN_NUMBER },
					{ "errors", COLUMN_NUMBER },
					{ "injected", COLUMN_NUMBER } } },
	};

	if (page->options.scope == SCOPE_PROCESS)
		return;
	page->out_of_memory |= !total_processes(job, &listing.totals);
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		listing.has_counts |= process->op_count > 0;
		listing.programs_differ |= process->program != job->processes->program;
		listing.hosts_differ |= process->host != job->processes->host;
	}
	print_listing(&listing);
	heap_free(listing.totals.items);
}
