#include "output/text/table.h"

#include <sys/param.h>

#include "base/heap.h"
#include "output/unicode.h"
#include "results/reader/array.h"

#define GAP 2
#define ELLIPSIS "..."
#define NARROWEST_NAME 7
#define MAX_CELL_BYTES 512
#define EIGHTHS 8

struct layout {
	size_t indent;
	size_t widths[TABLE_MAX_COLUMNS]; /* 0 for a column that is left out */
};

struct bar page_bar(const struct page *page, double share, size_t columns)
{
	static const char blocks[EIGHTHS + 1][4] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	const size_t steps = page->markup ? 100 : MIN(columns, BAR_COLUMNS) * EIGHTHS;
	size_t length = share > 0 ? MAX((size_t)(MIN(share, 1) * (double)steps + 0.5), 1) : 0;
	struct bar bar;
	struct text text = TEXT_IN(bar.text);

	if (page->markup) {
		text_add_decimal(&text, length);
	} else {
		for (; length >= EIGHTHS; length -= EIGHTHS)
			text_add(&text, page->options.utf8 ? blocks[EIGHTHS] : "#");
		if (page->options.utf8)
			text_add(&text, blocks[length]);
		else if (length && !text.length)
			text_add(&text, ".");
	}
	text_string(&text);
	return bar;
}

static char *printable_copy(struct page *page, const char *string)
{
	char buffer[MAX_CELL_BYTES];
	struct text text = TEXT_IN(buffer);
	char *copy;

	text_add_printable(&text, string, page->options.utf8);
	copy = heap_copy(text_string(&text), text.length + 1);
	page->out_of_memory |= !copy;
	return copy;
}

static struct text_row *add_row(struct text_table *table)
{
	struct text_row *row = ARRAY_APPEND(table->rows, table->row_count);

	table->page->out_of_memory |= !row;
	return row;
}

void table_add_row(struct text_table *table, const char *const cells[TABLE_MAX_COLUMNS])
{
	struct text_row *row = add_row(table);

	for (size_t i = 0; row && i < TABLE_MAX_COLUMNS; i++)
		if (cells[i] && *cells[i])
			row->cells[i] = printable_copy(table->page, cells[i]);
}

void table_add_caption(struct text_table *table, const char *caption)
{
	struct text_row *row = add_row(table);

	if (row)
		row->caption = printable_copy(table->page, caption);
}

static size_t wider(size_t width, const char *cell)
{
	const size_t needed = cell ? printable_width(cell, strlen(cell)) : 0;

	return needed > width ? needed : width;
}

static bool narrow_widest_name(const struct text_table *table, struct layout *layout)
{
	size_t *widest = NULL;

	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
		size_t *width = &layout->widths[i];

		if (table->columns[i].kind == COLUMN_NAME && *width > NARROWEST_NAME &&
		    (!widest || *width > *widest))
			widest = width;
	}
	if (widest)
		(*widest)--;
	return widest;
}

static struct layout lay_out(const struct text_table *table)
{
	struct layout layout = { .indent = table->rows[0].caption ? 2 * PAGE_INDENT : PAGE_INDENT };
	size_t total = layout.indent;

	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
		for (size_t row = 0; row < table->row_count; row++)
			layout.widths[i] = wider(layout.widths[i], table->rows[row].cells[i]);
		if (!layout.widths[i])
			continue;
		layout.widths[i] = wider(layout.widths[i], table->columns[i].title);
		total += layout.widths[i] + GAP;
	}
	while (total > PAGE_WIDTH + GAP && narrow_widest_name(table, &layout))
		total--;
	return layout;
}

/* Both ends stay, as hosts differ at the start and FILE:LINE at the end. Returns the width. */
static size_t print_shortened(struct page *page, const char *cell, size_t width)
{
	const size_t length = strlen(cell), room = width - strlen(ELLIPSIS);
	const size_t head = printable_fit(cell, length, room / 2);
	const size_t used = printable_width(cell, head);
	size_t tail = printable_fit(cell, length, printable_width(cell, length) - (room - used));

	if (used + printable_width(cell + tail, length - tail) > room)
		tail += printable_fit(cell + tail, length - tail, 2);
	page_print(page, "%.*s" ELLIPSIS "%s", (int)head, cell, cell + tail);
	return used + strlen(ELLIPSIS) + printable_width(cell + tail, length - tail);
}

static void print_cells(const struct text_table *table, const struct layout *layout,
			const char *const *cells)
{
	struct page *page = table->page;
	size_t spaces = layout->indent; /* held back, so that no line ends in any */
	bool is_blank = true;

	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
		const size_t room = layout->widths[i];
		size_t width = wider(0, cells[i]);

		if (!room)
			continue;
		if (!width) {
			spaces += room + GAP;
			continue;
		}
		if (table->columns[i].kind == COLUMN_NUMBER)
			spaces += room - width;
		page_print(page, "%*s", (int)spaces, "");
		if (width > room)
			width = print_shortened(page, cells[i], room);
		else
			page_print(page, "%s", cells[i]);
		spaces = GAP + (table->columns[i].kind == COLUMN_NUMBER ? 0 : room - width);
		is_blank = false;
	}
	if (!is_blank)
		page_print(page, "\n");
}

static void print_table(const struct text_table *table)
{
	const struct layout layout = lay_out(table);
	const char *titles[TABLE_MAX_COLUMNS];

	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
		titles[i] = table->columns[i].title;
	print_cells(table, &layout, titles);
	for (const struct text_row *row = table->rows;
	     row < ARRAY_END(table->rows, table->row_count); row++)
		if (row->caption)
			page_paragraph(table->page, "  ", "%s", row->caption);
		else
			print_cells(table, &layout, (const char *const *)row->cells);
}

void table_finish(struct text_table *table)
{
	if (table->row_count && table->heading)
		page_heading(table->page, table->heading);
	if (table->row_count)
		(table->page->markup ? table->page->markup->table : print_table)(table);
	for (size_t row = 0; row < table->row_count; row++) {
		heap_free(table->rows[row].caption);
		for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
			heap_free(table->rows[row].cells[i]);
	}
	heap_free(table->rows);
	table->rows = NULL;
	table->row_count = 0;
}
