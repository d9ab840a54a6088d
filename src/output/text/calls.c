/* The job's calls: data and completions in a table, and the rest in a few lines after it. */

#include "base/heap.h"
#include "output/text/table.h"
#include "output/totals.h"

static void add_channel_caption(struct text_table *table, const struct job_channel *channel)
{
	char caption[256];

	snprintf(caption, sizeof(caption), "%s%s%s",
		 *channel->provider ? channel->provider : "no provider",
		 *channel->endpoint ? " " : "", channel->endpoint);
	table_add_caption(table, caption);
}

static void add_op_row(struct text_table *table, const struct op_total *total)
{
	const struct outcomes *sum = &total->outcomes;
	const bool has_spread = table->page->job->process_count > 1;
	const bool is_even = total->fewest == total->most;
	char spread[2 * sizeof(struct label) + 4];

	snprintf(spread, sizeof(spread), "%s%s%s", as_rough_count(total->fewest).text,
		 is_even ? "" : " .. ", is_even ? "" : as_rough_count(total->most).text);
	TABLE_ROW(table, total->op->name, as_count(sum->ok).text, as_count(sum->again).text,
		  as_count(sum->failures).text, as_count(sum->injected).text,
		  sum->bytes || op_moves_data(total->op) ? as_bytes(sum->bytes).text : NULL,
		  has_spread ? spread : NULL, is_even ? NULL : process_label(total->busiest).text);
	if (sum->messages)
		TABLE_ROW(table, "  received", as_count(sum->messages).text, NULL, NULL, NULL,
			  sum->unsized ? "unknown" : as_bytes(sum->message_bytes).text);
}

/* A channel's data ops sort first, so its first op tells whether it has any. */
static void add_channels(struct text_table *table, const struct op_totals *totals, bool with_data)
{
	const struct op_total *first = totals->items;
	bool has_caption = false;

	for (size_t i = 0; i < totals->count; i++) {
		const struct op_total *total = &totals->items[i];

		if (compare_channels(&first->op->channel, &total->op->channel) != 0) {
			first = total;
			has_caption = false;
		}
		if (total->is_folded || op_moves_data(first->op) != with_data)
			continue;
		if (!has_caption)
			add_channel_caption(table, &total->op->channel);
		has_caption = true;
		add_op_row(table, total);
	}
}

static void mention_op(struct text *text, const char *name, const struct outcomes *sum)
{
	text_add(text, text->length ? ", " : "");
	text_add(text, name);
	text_add(text, " ");
	text_add(text, as_count(sum->ok).text);
	if (sum->failures) {
		text_add(text, " (+");
		text_add(text, as_count(sum->failures).text);
		text_add(text, " failed)");
	}
	if (sum->again) {
		text_add(text, " (+");
		text_add(text, as_rough_count(sum->again).text);
		text_add(text, " again)");
	}
}

static void print_folded(struct page *page, const struct op_totals *totals)
{
	struct text list = { .capacity = (size_t)OP_COUNT * 80 };

	list.start = page_allocate(page, list.capacity + 1, 1);
	if (!list.start)
		return;
	for_each_op(op) {
		const struct outcomes sum = total_folded(totals, op);

		if (sum.ok || sum.again || sum.errors)
			mention_op(&list, op_infos[op].name, &sum);
	}
	if (list.length) {
		page_heading(page, "Other calls");
		page_paragraph(page, "  ", "%s", text_string(&list));
	}
	heap_free(list.start);
}

/* One op, over all channels. */
struct slow_op {
	uint64_t calls;
	uint64_t total_ns;
	const struct process *latest;
	uint64_t latest_ns;
	const struct process *slowest;
	uint64_t most_ns;
	bool matters; /* it took a hundredth of some process's time */
};

static void add_slow_ops(struct slow_op *sums, const struct process *process)
{
	for (size_t i = 0; i < process->op_count; i++) {
		const struct process_op *op = &process->ops[i];
		struct slow_op *sum = op->info ? &sums[op->info - op_infos] : NULL;

		if (!sum || !op->outcomes.total_ns)
			continue;
		sum->calls += op->outcomes.ok + op->outcomes.again + op->outcomes.errors;
		sum->total_ns += op->outcomes.total_ns;
		sum->latest_ns =
			(sum->latest == process ? sum->latest_ns : 0) + op->outcomes.total_ns;
		sum->latest = process;
		sum->matters |= sum->latest_ns >= process->profile.wall_ns / 100;
		if (sum->latest_ns > sum->most_ns) {
			sum->most_ns = sum->latest_ns;
			sum->slowest = process;
		}
	}
}

static void print_slow(struct page *page)
{
	struct text_table table = { .page = page,
				    .heading = "Time in slow calls",
				    .columns = { { "op", COLUMN_WORD },
						 { "each call", COLUMN_NUMBER },
						 { "per process", COLUMN_NUMBER },
						 { "at most", COLUMN_NUMBER },
						 { "in", COLUMN_WORD } } };
	const struct job *job = page->job;
	struct slow_op *sums =
		job->process_count ? page_allocate(page, OP_COUNT, sizeof(*sums)) : NULL;

	if (!sums)
		return;
	for (size_t i = 0; i < job->process_count; i++)
		add_slow_ops(sums, &job->processes[i]);
	for_each_op(op) {
		const struct slow_op *sum = &sums[op];

		if (sum->calls && (sum->matters || page->options.all))
			TABLE_ROW(&table, op_infos[op].name,
				  as_duration(sum->total_ns / sum->calls).text,
				  as_duration(sum->total_ns / job->process_count).text,
				  job->process_count > 1 ? as_duration(sum->most_ns).text : NULL,
				  job->process_count > 1 ? process_label(sum->slowest).text : NULL);
	}
	table_finish(&table);
	heap_free(sums);
}

void print_calls(struct page *page)
{
	struct op_totals totals;
	struct text_table table = {
		.page = page,
		.heading = "Calls",
		.columns = { { "op", COLUMN_NAME },
			     { "ok", COLUMN_NUMBER },
			     { "again", COLUMN_NUMBER },
			     { "errors", COLUMN_NUMBER },
			     { "injected", COLUMN_NUMBER },
			     { "bytes", COLUMN_NUMBER },
			     { "ok per process", COLUMN_NUMBER },
			     { "most in", COLUMN_WORD } },
	};

	page->out_of_memory |= !total_ops(page->job, &totals);
	if (!page->options.all)
		fold_setup_ops(&totals);
	add_channels(&table, &totals, true);
	add_channels(&table, &totals, false);
	table_finish(&table);
	print_sizes(page, &totals);
	print_folded(page, &totals);
	print_slow(page);
	heap_free(totals.items);
}
