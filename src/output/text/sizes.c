/* Size histograms. The variants of a call share one, as programs pick the variant by size. */
#include "output/text/table.h"
#include "output/totals.h"
#include "output/waiting_totals.h"

struct histogram {
	uint64_t sizes[SIZE_BUCKETS];
	uint64_t tallest;
	uint64_t sum;
};

static bool same_group(const struct op_info *a, const struct op_info *b)
{
	return a == b || (a->family == b->family && *a->group && strcmp(a->group, b->group) == 0);
}

static void add_bucket(struct text_table *table, const struct histogram *histogram, uint32_t bucket)
{
	const uint64_t calls = histogram->sizes[bucket];

	TABLE_ROW(table, as_bytes(bucket_floor(bucket)).text, as_count(calls).text,
		  as_share(share_of(calls, histogram->sum)).text,
		  page_bar(table->page, share_of(calls, histogram->tallest), BAR_COLUMNS).text);
}

/* Returns whether @info had any sized call. */
static bool add_op(struct histogram *histogram, const struct op_totals *totals,
		   const struct op_info *info)
{
	const uint64_t before = histogram->sum;

	for (size_t i = 0; i < totals->count; i++) {
		const struct op_total *total = &totals->items[i];

		if (total->op->info != info || total->is_folded)
			continue;
		for (uint32_t bucket = 0; bucket < SIZE_BUCKETS; bucket++) {
			histogram->sizes[bucket] += total->sizes[bucket];
			histogram->sum += total->sizes[bucket];
			if (histogram->sizes[bucket] > histogram->tallest)
				histogram->tallest = histogram->sizes[bucket];
		}
	}
	return histogram->sum != before;
}

static void add_group(struct text_table *table, const struct op_totals *totals, enum op first,
		      struct op_mask *done)
{
	struct histogram histogram = { 0 };
	char buffer[400];
	struct text caption = TEXT_IN(buffer);

	for (enum op op = first; op < OP_COUNT; op++) {
		if (!same_group(&op_infos[first], &op_infos[op]))
			continue;
		op_mask_add(done, op);
		if (add_op(&histogram, totals, &op_infos[op])) {
			text_add(&caption, caption.length ? ", " : "");
			text_add(&caption, op_infos[op].name);
		}
	}
	if (!histogram.sum)
		return;
	if (op_infos[first].traits & OP_RECV)
		text_add(&caption, " (the buffers posted)");
	table_add_caption(table, text_string(&caption));
	for (uint32_t bucket = 0; bucket < SIZE_BUCKETS; bucket++)
		if (histogram.sizes[bucket])
			add_bucket(table, &histogram, bucket);
}

void print_sizes(struct page *page, const struct op_totals *totals)
{
	struct text_table table = {
		.page = page,
		.heading = "Sizes of the ok calls, rounded down to a power of two",
		.columns = { { NULL, COLUMN_NUMBER },
			     { NULL, COLUMN_NUMBER },
			     { NULL, COLUMN_NUMBER },
			     { NULL, COLUMN_BAR } },
	};
	struct op_mask done = { 0 };

	for_each_op(op)
		if (!op_mask_has(&done, op))
			add_group(&table, totals, op, &done);
	table_finish(&table);
}
