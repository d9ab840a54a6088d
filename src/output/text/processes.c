/* A line for each process; in a large job, only for those that differ from the rest. */

#include "base/heap.h"
#include "output/text/table.h"
#include "output/text/totals.h"
#include "results/reader/array.h"

#define MAX_UNFOLDED 16
#define SHOWN_PER_STATE 4
#define SHOWN_PER_EXTREME 2

enum measure {
	MEASURE_OK,
	MEASURE_BYTES,
	MEASURE_AGAIN,
	MEASURE_ERRORS,
	MEASURE_INJECTED,
	MEASURE_COUNT
};

struct entry {
	const struct process *process;
	uint64_t measures[MEASURE_COUNT];
	bool is_shown;
};

struct ranked {
	uint64_t value;
	struct entry *entry;
};

struct listing {
	struct text_table table;
	struct entry *entries;
	size_t count;
	uint64_t medians[MEASURE_COUNT];
	bool programs_differ;
	bool hosts_differ;
	bool has_counts;
};

/* Empty polls would swamp the retries, so only errors and faults are of every op. */
static struct entry measure_process(const struct process *process)
{
	struct entry entry = { .process = process };

	for (size_t i = 0; i < process->op_count; i++) {
		const struct outcomes *outcomes = &process->ops[i].outcomes;

		if (op_moves_data(&process->ops[i])) {
			entry.measures[MEASURE_OK] += outcomes->ok;
			if (!op_is_receive(&process->ops[i]))
				entry.measures[MEASURE_BYTES] += outcomes->bytes;
			entry.measures[MEASURE_AGAIN] += outcomes->again;
		}
		entry.measures[MEASURE_ERRORS] += outcomes->errors;
		entry.measures[MEASURE_INJECTED] += outcomes->injected;
	}
	return entry;
}

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->value != b->value ? COMPARE(a->value, b->value) : COMPARE(a->entry, b->entry);
}

/* By more than a quarter. */
static bool is_far_from(uint64_t value, uint64_t median)
{
	return (value > median ? value - median : median - value) > median / 4;
}

static void show_extremes(struct listing *listing, enum measure measure, struct ranked *order)
{
	const size_t count = listing->count;

	for (size_t i = 0; i < count; i++)
		order[i] = (struct ranked){ listing->entries[i].measures[measure],
					    &listing->entries[i] };
	array_sort(order, count, sizeof(*order), compare_ranked);
	listing->medians[measure] = order[count / 2].value;
	for (size_t i = 0; i < count; i++)
		if ((i < SHOWN_PER_EXTREME || i >= count - SHOWN_PER_EXTREME) &&
		    is_far_from(order[i].value, listing->medians[measure]))
			order[i].entry->is_shown = true;
}

static void show_outliers(struct listing *listing)
{
	struct ranked *order = page_allocate(listing->table.page, listing->count, sizeof(*order));
	size_t in_state[PROCESS_STATE_COUNT] = { 0 };

	for (enum measure measure = 0; order && measure < MEASURE_COUNT; measure++)
		show_extremes(listing, measure, order);
	heap_free(order);
	for (size_t i = 0; i < listing->count; i++) {
		const enum process_state state = listing->entries[i].process->state;

		if (in_state[state]++ < (state == PROCESS_EXITED ? 1 : SHOWN_PER_STATE))
			listing->entries[i].is_shown = true;
	}
}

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

static void add_process(struct listing *listing, const struct entry *entry)
{
	static const char states[PROCESS_STATE_COUNT][8] = { [PROCESS_EXITED] = "exited",
							     [PROCESS_RUNNING] = "RUNNING",
							     [PROCESS_DIED] = "NO EXIT" };
	const struct process *process = entry->process;
	const struct label rank = as_plain((uint32_t)process->rank);
	const struct label pid = as_plain((uint32_t)process->pid);
	const char *const who[] = { process->rank < 0 ? NULL : rank.text,
				    listing->programs_differ ? process->program : NULL,
				    listing->hosts_differ ? process->host : NULL, pid.text,
				    states[process->state] };

	add_line(listing, who, entry->measures);
}

static void print_listing(struct listing *listing)
{
	struct page *page = listing->table.page;
	const bool is_folded = listing->count > MAX_UNFOLDED && !page->options.all;
	size_t hidden = 0;

	if (is_folded) {
		listing->table.heading = "Processes: the first, and those that stand out";
		show_outliers(listing);
	}
	for (size_t i = 0; i < listing->count; i++)
		if (!is_folded || listing->entries[i].is_shown)
			add_process(listing, &listing->entries[i]);
		else
			hidden++;
	if (is_folded && listing->has_counts)
		add_line(listing, (const char *[5]){ [4] = "median" }, listing->medians);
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
		.count = job->process_count,
	};

	if (page->options.scope == SCOPE_PROCESS)
		return;
	listing.entries = page_allocate(page, listing.count, sizeof(struct entry));
	if (!listing.entries)
		return;
	for (size_t i = 0; i < listing.count; i++) {
		const struct process *process = &job->processes[i];

		listing.entries[i] = measure_process(process);
		listing.has_counts |= process->op_count > 0;
		listing.programs_differ |= process->program != job->processes->program;
		listing.hosts_differ |= process->host != job->processes->host;
	}
	print_listing(&listing);
	heap_free(listing.entries);
}
