/* A comparison for people, on a terminal or as HTML. */
#include <stdio.h>
#include <sys/param.h>

#include "cli/diff/report.h"
#include "output/html/document.h"
#include "output/text/table.h"

#define MAX_CHANGES 10
#define MAX_OF_A_TOPIC 3
#define MAX_ROWS 8
#define MAX_HTML_ROWS 32
#define BAR_WIDTH 16
#define SITE_BAR_WIDTH 8
#define LEAST_SITE_SHARE 0.01 /* of the longer run */

static size_t room_in(const struct page *page)
{
	return page->markup ? MAX_HTML_ROWS : MAX_ROWS;
}

static void begin_part(struct page *page, const char *title)
{
	if (page->markup)
		html_section(page, title);
	else
		page_heading(page, title);
}

static void print_rest(struct page *page, size_t count, size_t shown)
{
	if (count > shown)
		page_paragraph(page, "  ", "and %s more; `--format json` lists them",
			       as_count(count - shown).text);
}

static void print_changes(struct page *page, const struct comparison *comparison)
{
	static const char *const traffic[] = {
		[TRAFFIC_UNKNOWN] = "",
		[TRAFFIC_SAME] = "; the traffic is the same",
		[TRAFFIC_SIMILAR] = "; the traffic is about the same",
		[TRAFFIC_DIFFERENT] = "",
	};
	const size_t count = comparison->change_count;
	size_t of_topic[TOPIC_COUNT] = { 0 }, shown = 0;

	page_paragraph(page, page->markup ? "" : "lfi diff: ", "%s%s stand%s out%s",
		       count	      ? as_count(count).text
		       : page->markup ? "Nothing"
				      : "nothing",
		       count > 1 ? " changes"
		       : count	 ? " change"
				 : "",
		       count > 1 ? "" : "s", traffic[comparison->traffic]);
	for (const struct change *change = comparison->changes;
	     change < ARRAY_END(comparison->changes, count) && shown < MAX_CHANGES; change++) {
		if (of_topic[change->topic]++ >= MAX_OF_A_TOPIC)
			continue;
		page_paragraph(page, "  ! ", "%s", change->sentence);
		shown++;
	}
	print_rest(page, count, shown);
	for (size_t i = 0; i < MIN(comparison->notes.count, MAX_CHANGES); i++)
		page_paragraph(page, page->markup ? "warning: " : "  note: ", "%s",
			       comparison->notes.messages[i]);
	print_rest(page, comparison->notes.count, MAX_CHANGES);
}

static void add_count(struct text_table *table, const char *name, struct label (*spell)(uint64_t),
		      uint64_t a, uint64_t b)
{
	TABLE_ROW(table, name, spell(a).text, spell(b).text, as_change((uint64_t[]){ a, b }).text);
}

/* The ratio of two short times would be large, and mean nothing. */
static void add_time(struct text_table *table, const char *name, uint64_t noise_ns, uint64_t a,
		     uint64_t b)
{
	const uint64_t times[] = { a, b };

	if (a || b)
		TABLE_ROW(table, name, a ? as_duration(a).text : "-", b ? as_duration(b).text : "-",
			  a && b && times[larger_side(times)] >= noise_ns ? as_change(times).text
									  : NULL);
}

static void print_runs(struct page *page, const struct comparison *comparison)
{
	const struct diff_run *a = &comparison->runs[SIDE_A], *b = &comparison->runs[SIDE_B];
	struct text_table table = { .page = page,
				    .columns = { { "", COLUMN_WORD },
						 { "A", COLUMN_NUMBER },
						 { "B", COLUMN_NUMBER },
						 { "change", COLUMN_NUMBER } } };

	begin_part(page, "The runs");
	for_each_side(side) {
		const struct diff_run *run = &comparison->runs[side];

		page_paragraph(page, side == SIDE_A ? "  A  " : "  B  ", "%s: %.160s", run->path,
			       run->job->processes->command);
	}
	page_print(page, "\n");
	add_count(&table, "processes", as_count, a->job->process_count, b->job->process_count);
	add_time(&table, "wall time", comparison->noise_ns, a->wall_ns, b->wall_ns);
	add_time(&table, "until the first message", comparison->noise_ns, a->start_up_ns,
		 b->start_up_ns);
	add_time(&table, "waiting, per process", comparison->noise_ns, mean_waiting(a),
		 mean_waiting(b));
	if (has_traffic(comparison)) {
		add_count(&table, "messages", as_count, a->messages, b->messages);
		add_count(&table, "sent+RMA", as_bytes, a->bytes, b->bytes);
	}
	table_finish(&table);
}

struct process_row {
	const struct process_pair *pair;
	uint64_t waiting_ns[SIDE_COUNT];
};

static bool is_slow(const struct process_row *row)
{
	return row->pair->is_slow[SIDE_A] || row->pair->is_slow[SIDE_B];
}

static int by_interest(const void *left, const void *right)
{
	const struct process_row *a = left, *b = right;

	return COMPARE(is_slow(b), is_slow(a))
		       ?: COMPARE(gap_of(b->waiting_ns), gap_of(a->waiting_ns));
}

static int by_pair(const void *left, const void *right)
{
	const struct process_row *a = left, *b = right;

	return COMPARE(a->pair, b->pair);
}

static struct label waiting_of(const struct process *process)
{
	return process && process->profile.thread_count ? as_duration(process->profile.waiting_ns)
							: (struct label){ "-" };
}

/* Moves the rows to show to the front. If many are slow, half the room is left for the others. */
static size_t choose_rows(struct process_row *rows, size_t count, size_t room)
{
	size_t slow = 0;

	if (count <= room)
		return count;
	array_sort(rows, count, sizeof(*rows), by_interest);
	while (slow < count && is_slow(&rows[slow]))
		slow++;
	if (slow > room / 2 && count - slow >= room / 2)
		memmove(rows + room / 2, rows + slow, room / 2 * sizeof(*rows));
	array_sort(rows, room, sizeof(*rows), by_pair);
	return room;
}

static void print_processes_waiting(struct page *page, const struct comparison *comparison)
{
	struct text_table table = { .page = page,
				    .columns = { { "process", COLUMN_NAME },
						 { "A", COLUMN_NUMBER },
						 { "", COLUMN_BAR },
						 { "B", COLUMN_NUMBER },
						 { "", COLUMN_BAR },
						 { "", COLUMN_WORD } } };
	struct process_row *rows = page_allocate(page, comparison->pair_count, sizeof(*rows));
	uint64_t most = 0;
	size_t shown;

	if (!rows)
		return;
	for (size_t i = 0; i < comparison->pair_count; i++) {
		rows[i].pair = &comparison->pairs[i];
		for_each_side(side) {
			const struct process *process = rows[i].pair->processes[side];

			rows[i].waiting_ns[side] = process ? process->profile.waiting_ns : 0;
			most = MAX(most, rows[i].waiting_ns[side]);
		}
	}
	shown = choose_rows(rows, comparison->pair_count, room_in(page));
	for (const struct process_row *row = rows; row < rows + shown; row++)
		TABLE_ROW(&table, name_pair(row->pair).text,
			  waiting_of(row->pair->processes[SIDE_A]).text,
			  page_bar(page, share_of(row->waiting_ns[SIDE_A], most), BAR_WIDTH).text,
			  waiting_of(row->pair->processes[SIDE_B]).text,
			  page_bar(page, share_of(row->waiting_ns[SIDE_B], most), BAR_WIDTH).text,
			  row->pair->is_slow[SIDE_A]   ? "slow in A"
			  : row->pair->is_slow[SIDE_B] ? "slow in B"
						       : NULL);
	begin_part(page, "Waiting, by process");
	table_finish(&table);
	print_rest(page, comparison->pair_count, shown);
	heap_free(rows);
}

static void print_sites(struct page *page, const struct comparison *comparison)
{
	const uint64_t wall =
		MAX(comparison->runs[SIDE_A].wall_ns, comparison->runs[SIDE_B].wall_ns);
	struct text_table table = { .page = page,
				    .columns = { { "call", COLUMN_NAME },
						 { "from", COLUMN_NAME },
						 { "A", COLUMN_NUMBER },
						 { "", COLUMN_BAR },
						 { "B", COLUMN_NUMBER },
						 { "", COLUMN_BAR } } };
	const struct site_pair *const end = ARRAY_END(comparison->sites, comparison->site_count);
	uint64_t most = 0;
	size_t count = 0;

	for (const struct site_pair *pair = comparison->sites; pair < end; pair++)
		most = MAX(most, pair->waiting_ns[larger_side(pair->waiting_ns)]);
	for (const struct site_pair *pair = comparison->sites; pair < end; pair++) {
		const uint64_t *waiting = pair->waiting_ns;

		if (share_of(waiting[larger_side(waiting)], wall) >= LEAST_SITE_SHARE &&
		    count++ < room_in(page))
			TABLE_ROW(&table, site_api(pair), name_place(pair).text,
				  waiting[SIDE_A] ? as_duration(waiting[SIDE_A]).text : "0",
				  page_bar(page, share_of(waiting[SIDE_A], most), SITE_BAR_WIDTH)
					  .text,
				  waiting[SIDE_B] ? as_duration(waiting[SIDE_B]).text : "0",
				  page_bar(page, share_of(waiting[SIDE_B], most), SITE_BAR_WIDTH)
					  .text);
	}
	if (count)
		begin_part(page, "Waiting per process, by site");
	table_finish(&table);
	print_rest(page, count, room_in(page));
}

struct tally_look {
	const char *heading;
	const char *subject;
	bool has_bytes;
	bool shows_equals;
};

static struct label figure_of(const struct tally_row *row, enum side side, uint64_t value,
			      struct label (*spell)(uint64_t))
{
	return row->is_unseen[side] ? (struct label){ "-" } : spell(value);
}

static void print_tally(struct page *page, const struct diff_tally *tally, struct tally_look look)
{
	struct text_table table = { .page = page,
				    .columns = { { look.subject, COLUMN_NAME },
						 { "A", COLUMN_NUMBER },
						 { "B", COLUMN_NUMBER },
						 { "change", COLUMN_NUMBER },
						 { "bytes in A", COLUMN_NUMBER },
						 { "bytes in B", COLUMN_NUMBER } } };
	size_t count = 0;

	for (const struct tally_row *row = tally->rows; row < ARRAY_END(tally->rows, tally->count);
	     row++) {
		const bool has_bytes =
			look.has_bytes && (row->amounts[SIDE_A] || row->amounts[SIDE_B]);
		const bool differs =
			row_is_comparable(row) && (gap_of(row->counts) || gap_of(row->amounts));

		if (!(differs || look.shows_equals || page->markup) || count++ >= 2 * room_in(page))
			continue;
		TABLE_ROW(&table, row->name,
			  figure_of(row, SIDE_A, row->counts[SIDE_A], as_count).text,
			  figure_of(row, SIDE_B, row->counts[SIDE_B], as_count).text,
			  row_is_comparable(row) ? as_change(row->counts).text : NULL,
			  has_bytes ? figure_of(row, SIDE_A, row->amounts[SIDE_A], as_bytes).text
				    : NULL,
			  has_bytes ? figure_of(row, SIDE_B, row->amounts[SIDE_B], as_bytes).text
				    : NULL);
	}
	if (count)
		begin_part(page, look.heading);
	table_finish(&table);
	print_rest(page, count, 2 * room_in(page));
}

static void print_settings(struct page *page, const struct comparison *comparison)
{
	struct text_table table = {
		.page = page,
		.columns = { { "", COLUMN_NAME }, { "A", COLUMN_NAME }, { "B", COLUMN_NAME } }
	};

	if (!comparison->setting_count)
		return;
	for (size_t i = 0; i < MIN(comparison->setting_count, 2 * room_in(page)); i++) {
		const struct diff_setting *setting = &comparison->settings[i];

		TABLE_ROW(&table, setting->name, setting->values[SIDE_A] ?: "not set",
			  setting->values[SIDE_B] ?: "not set");
	}
	begin_part(page, "What was chosen differently");
	table_finish(&table);
	print_rest(page, comparison->setting_count, 2 * room_in(page));
}

static void print_details(struct page *page, const struct comparison *comparison)
{
	if (comparison->runs[SIDE_A].waiting.process_count &&
	    comparison->runs[SIDE_B].waiting.process_count && comparison->pair_count > 1)
		print_processes_waiting(page, comparison);
	print_sites(page, comparison);
	print_tally(page, &comparison->errors,
		    (struct tally_look){ "Errors", "error", false, true });
	print_tally(page, &comparison->findings,
		    (struct tally_look){ "Findings", "check", false, true });
	print_tally(page, &comparison->faults,
		    (struct tally_look){ "Injected faults, times fired", "fault", false, true });
	print_settings(page, comparison);
	print_tally(page, &comparison->ops, (struct tally_look){ "Calls", "op", true, false });
	print_tally(page, &comparison->sizes,
		    (struct tally_look){ "Messages, by size", "size", false, false });
}

bool comparison_print(struct page *page, const struct comparison *comparison)
{
	print_changes(page, comparison);
	print_runs(page, comparison);
	if (!comparison->is_cut_short) {
		page_print(page, "\n");
		page_paragraph(
			page, "  ",
			"To stand out here, a time must differ by %s, not counting start-up, and the traffic by %s.",
			as_duration(comparison->noise_ns).text, as_share(TRAFFIC_SHARE).text);
	}
	if (comparison->change_count || page->markup)
		print_details(page, comparison);
	return !page->out_of_memory;
}
