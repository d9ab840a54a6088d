/* What the job waits for. */

#include "base/heap.h"
#include "output/text/table.h"
#include "results/reader/waiting.h"

/* With the overview above it, the table fits a terminal of 24 lines. */
#define MAX_ROWS 12

static struct label age_label(const struct process_pending *pending)
{
	struct label label;
	struct text text = TEXT_IN(label.text);

	text_add(&text, pending->age_at_least ? "at least " : "");
	text_add(&text, as_duration(pending->age_ns).text);
	text_string(&text);
	return label;
}

static const char *remark_on(const struct process_pending *pending)
{
	if (pending->flags & PENDING_DROPPED)
		return "DROPPED";
	if (pending->flags & PENDING_PROBE)
		return "probe";
	return pending_is_idle(pending) ? "multi-receive" : NULL;
}

static void add_row(struct text_table *table, const struct waiting_group *row)
{
	const struct process_pending *pending = row->oldest;
	const bool has_tag = pending->flags & PENDING_HAS_TAG;
	char who_buffer[256], peer_buffer[256];
	struct text who = TEXT_IN(who_buffer), peer = TEXT_IN(peer_buffer);

	text_add_processes(&who, row->processes, row->process_count);
	if (row->has_many_peers)
		text_add(&peer, "several");
	else
		text_add_remote(&peer, &pending->peer,
				pending->flags & PENDING_RECEIVE ? "any" : "-");
	TABLE_ROW(table, age_label(pending).text, text_string(&who), pending->op,
		  row->count > 1 ? as_count(row->count).text : NULL, text_string(&peer),
		  has_tag ? as_hex(pending->tag).text : NULL,
		  has_tag && pending->ignore ? as_hex(pending->ignore).text : NULL,
		  as_bytes(pending->bytes).text, remark_on(pending));
}

size_t print_waiting(struct page *page, struct waiting_list *list, struct waiting_layout layout)
{
	struct text_table table = { .page = page,
				    .heading = layout.heading,
				    .columns = { { "age", COLUMN_NUMBER },
						 { "process", COLUMN_NAME },
						 { "op", COLUMN_WORD },
						 { "posts", COLUMN_NUMBER },
						 { "peer", COLUMN_NAME },
						 { "tag", COLUMN_NUMBER },
						 { "ignore", COLUMN_NUMBER },
						 { "size", COLUMN_NUMBER },
						 { "", COLUMN_WORD } } };
	const bool is_crowded = !page->options.all && list->count > layout.visible_rows;
	const struct process **processes =
		(const struct process **)page_allocate(page, list->count, sizeof(void *));
	size_t left_out = 0;

	for (size_t i = 0; processes && i < list->count; i++) {
		struct waiting_group row = { .oldest = list->items[i].oldest,
					     .processes = processes };

		if (is_crowded && table.row_count == layout.max_rows) {
			left_out += list->items[i].count;
		} else if (list->items[i].count) {
			waiting_take_alike(&row, &list->items[i], is_crowded ? list->count - i : 1);
			add_row(&table, &row);
		}
	}
	table_finish(&table);
	heap_free((void *)processes);
	return left_out;
}

static bool has_unfinished_tracked(const struct job *job)
{
	for (size_t i = 0; i < job->process_count; i++)
		if (job->processes[i].is_tracked && job->processes[i].state != PROCESS_EXITED)
			return true;
	return false;
}

void print_pending(struct page *page, enum pending_place place)
{
	const struct waiting_layout layout = { "Outstanding operations, oldest first", MAX_ROWS,
					       MAX_ROWS };
	const bool may_hang = has_unfinished_tracked(page->job);
	struct waiting_list list;
	size_t left_out;

	if (may_hang != (place == PENDING_AT_TOP))
		return;
	if (!job_list_waiting(page->job, page->options.all, &list))
		page->out_of_memory = true;
	else if (!list.count && (may_hang || list.idle_count))
		page_heading(page, list.unsignalled
					   ? "No operation that lfi can follow is outstanding"
					   : "No operation is outstanding");
	left_out = print_waiting(page, &list, layout);
	if (left_out)
		page_paragraph(page, "  ", "and %s more; `lfi report --all` lists them",
			       as_count(left_out).text);
	if (list.idle_count)
		page_paragraph(page, "  ", "not shown: %s idle multi-receive buffer%s",
			       as_count(list.idle_count).text, plural(list.idle_count, "s"));
	if (list.unsignalled && (may_hang || list.count || list.idle_count))
		page_paragraph(
			page, "  ",
			"not followed: %s post%s without a completion entry (as on a counter), "
			"which may be outstanding",
			as_count(list.unsignalled).text, plural(list.unsignalled, "s"));
	heap_free(list.items);
}
