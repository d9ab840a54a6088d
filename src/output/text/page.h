/* A page for people. All that is written through it is made safe for a terminal. */
#ifndef LFI_OUTPUT_TEXT_PAGE_H
#define LFI_OUTPUT_TEXT_PAGE_H

#include "base/text.h"
#include "output/report.h"
#include "output/text/units.h"
#include "output/text/who.h"

#define PAGE_WIDTH 100
#define PAGE_INDENT 2

struct page;
struct text_table;

/* Takes the place of the terminal's layout. It is given printable text. */
struct markup {
	void (*heading)(struct page *page, const char *title);
	void (*paragraph)(struct page *page, const char *lead, const char *text);
	void (*table)(const struct text_table *table);
};

struct page {
	const struct markup *markup; /* NULL for a terminal */
	FILE *stream;
	struct text text; /* takes the output if there is no stream; for heap_free() */
	const struct job *job;
	struct report_options options;
	size_t most_rows; /* of a group of a table's rows, under markup; 0 for no limit */
	size_t paragraph_count;
	bool out_of_memory;
};

/* Prints as it is, so the caller makes it safe. Under markup it prints nothing. */
void page_print(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
/* Wraps at the page's width. The first line starts with @lead, and the rest are indented by it. */
void page_paragraph(struct page *page, const char *lead, const char *format, ...) PRINTF_LIKE(3, 4);
void page_heading(struct page *page, const char *title);
/* For a list of @most items: counts one, and says whether to print it. The first gets @heading. */
bool page_has_room(struct page *page, size_t *count, size_t most, const char *heading);
/* Ends such a list. */
void page_rest(struct page *page, size_t count, size_t most);
/* heap_allocate() that notes failure in the page. */
void *page_allocate(struct page *page, size_t count, size_t size);

/* Outstanding operations come first if the job may hang, and else after the calls. */
enum pending_place {
	PENDING_AT_TOP,
	PENDING_BELOW,
};

struct waiting_layout {
	const char *heading; /* may be NULL */
	size_t visible_rows; /* with more items, like ones of different processes share a row */
	size_t max_rows;
};

struct waiting_list;
/* Uses up @list's counts. Returns how many operations found no room. */
size_t print_waiting(struct page *page, struct waiting_list *list, struct waiting_layout layout);

#define OVERVIEW_SIZE 576
/* Adds "4 processes of solver on node1, over 1.6 s". */
void text_add_overview(struct page *page, struct text *text);

/* The sections, in order. Each prints nothing if it has nothing to say. */
void print_overview(struct page *page);
void print_states(struct page *page); /* a part of the overview */
void print_findings(struct page *page);
void print_failures(struct page *page);
void print_profile(struct page *page);
/* The parts of the profile, in order. The first three need a process under `profile`. */
struct waiting_totals;
void print_stragglers(struct page *page, const struct waiting_totals *totals);
void print_shares(struct page *page, const struct waiting_totals *totals);
void print_waiting_sites(struct page *page, const struct waiting_totals *totals);
void print_activity(struct page *page);
void print_counted_sites(struct page *page, const struct waiting_totals *totals);
void print_waste(struct page *page);
void print_pending(struct page *page, enum pending_place place);
void print_calls(struct page *page);
struct op_totals;
void print_sizes(struct page *page, const struct op_totals *totals); /* a part of the calls */
void print_answers(struct page *page);
void print_latencies(struct page *page);
void print_processes(struct page *page);
void print_peers(struct page *page);
void print_heat_map(struct page *page); /* a part of the peers */
void print_rules(struct page *page);
void print_links(struct page *page);
void print_objects(struct page *page);
void print_chosen(struct page *page);
void print_warnings(struct page *page);
void print_with_hints(struct page *page, const char *message); /* one of them */

#endif
