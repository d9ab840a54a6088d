/* Aligned columns that fit the page. A column with no text in any row is left out. */
#ifndef LFI_OUTPUT_TEXT_TABLE_H
#define LFI_OUTPUT_TEXT_TABLE_H

#include "output/text/page.h"

#define TABLE_MAX_COLUMNS 12

enum column_kind {
	COLUMN_NUMBER, /* to the right */
	COLUMN_WORD,   /* to the left */
	COLUMN_NAME,   /* to the left, and shortened in the middle if the table is too wide */
	COLUMN_BAR,    /* of page_bar() */
};

#define BAR_COLUMNS 40

struct bar {
	char text[BAR_COLUMNS * sizeof("\u2588")];
};

/* A cell with a bar, which is @columns long if @share is 1, and empty only if @share is 0. */
struct bar page_bar(const struct page *page, double share, size_t columns);

struct text_column {
	const char *title;
	enum column_kind kind;
};

struct text_row {
	char *caption; /* a line of its own, in place of cells */
	char *cells[TABLE_MAX_COLUMNS];
};

struct text_table {
	struct page *page;
	const char *heading; /* printed only if there are rows; may be NULL */
	struct text_column columns[TABLE_MAX_COLUMNS];
	struct text_row *rows;
	size_t row_count;
};

/* The cells are copied. Those that are NULL or left out are empty. */
#define TABLE_ROW(table, ...) table_add_row(table, (const char *[TABLE_MAX_COLUMNS]){ __VA_ARGS__ })
void table_add_row(struct text_table *table, const char *const cells[TABLE_MAX_COLUMNS]);
/* Starts a group of rows, which are indented under it. */
void table_add_caption(struct text_table *table, const char *caption);
/* Prints the table and frees its rows. */
void table_finish(struct text_table *table);

#endif
