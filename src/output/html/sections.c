#include "output/html/sections.h"

#include "base/heap.h"
#include "output/activity_totals.h"
#include "output/html/matters.h"
#include "output/html/parts.h"
#include "output/text/table.h"
#include "output/traffic_totals.h"
#include "results/reader/array.h"

static void print_waiting_shares(struct page *page)
{
	FREED struct waiting_totals waiting = waiting_of(page);

	if (waiting.process_count)
		print_shares(page, &waiting);
	else
		name_rule(page, "* * * * profile", "shows who waits, and when");
}

static void place_chart(struct page *page, const char *id, const char *heading)
{
	page_heading(page, heading);
	fprintf(page->stream,
		"<figure id=%s><p class=note>This chart needs JavaScript.</p></figure>\n", id);
}

static void place_timeline(struct page *page)
{
	if (axis_of(page->job, 1).length_ns)
		place_chart(page, "timeline", "Timeline");
}

static void print_outstanding(struct page *page)
{
	print_pending(page, PENDING_AT_TOP);
}

static void print_sites(struct page *page)
{
	FREED struct waiting_totals waiting = waiting_of(page);
	const size_t before = page->paragraph_count;
	size_t waited;

	print_waiting_sites(page, &waiting);
	waited = page->paragraph_count;
	if (!waiting.process_count)
		name_rule(page, "* * * * track,profile",
			  "shows where the program waits, and for whom");
	else if (waited == before)
		page_paragraph(page, "", "No waiting was sampled.");
	waited = page->paragraph_count;
	print_counted_sites(page, &waiting);
	if (page->paragraph_count == waited)
		name_rule(page, "* * * data count by=site",
			  "counts the calls and bytes of each site");
}

static void place_matrix(struct page *page)
{
	struct traffic_totals traffic;
	bool has_peers = false;

	for (size_t i = 0; i < page->job->process_count; i++)
		has_peers |= page->job->processes[i].peer_count > 0;
	page->out_of_memory |= !total_traffic(page->job, 1, &traffic);
	if (traffic.bins)
		place_chart(page, "matrix",
			    traffic.has_bytes ? "Bytes from rank to rank"
					      : "Messages from rank to rank");
	if (!has_peers)
		name_rule(page, "* * * data count by=peer",
			  "gives the bytes that go to each peer, RMA included");
	heap_free(traffic.cells);
}

static int by_messages(const void *left, const void *right)
{
	return COMPARE(sending_total(right), sending_total(left));
}

/* In place of print_peers(), for a process that only `track` has watched. */
static void print_sendings(struct page *page, const struct process *process)
{
	struct text_table table = { .page = page,
				    .heading = "Messages sent",
				    .columns = { { "to", COLUMN_NAME },
						 { "provider", COLUMN_NAME },
						 { "messages", COLUMN_NUMBER } } };
	const size_t count = process->sending_count;
	struct process_sending *sorted = page_allocate(page, count, sizeof(*sorted));

	for (size_t i = 0; sorted && i < count; i++)
		sorted[i] = process->sendings[i];
	if (sorted)
		array_sort(sorted, count, sizeof(*sorted), by_messages);
	for (size_t i = 0; sorted && i < count && sending_total(&sorted[i]); i++) {
		char buffer[256];
		struct text to = TEXT_IN(buffer);

		text_add_remote(&to, &sorted[i].remote, "its peer");
		TABLE_ROW(&table, text_string(&to), sorted[i].channel.provider,
			  as_count(sending_total(&sorted[i])).text);
	}
	table_finish(&table);
	heap_free(sorted);
}

static void print_traffic(struct page *page)
{
	size_t before;

	if (!is_whole_job(page) && !page->job->processes->peer_count)
		print_sendings(page, page->job->processes);
	print_peers(page);
	before = page->paragraph_count;
	print_calls(page);
	if (page->paragraph_count == before && !job_has_action(page->job, "count"))
		name_rule(page, "* * * * count", "gives the calls and their sizes");
	print_answers(page);
	print_latencies(page);
	if (!job_has_action(page->job, "track"))
		name_rule(page, "* * * * track", "gives the time from a post to its completion");
	print_pending(page, PENDING_BELOW);
}

static int by_command(const void *left, const void *right)
{
	const struct process *a = *(const struct process *const *)left;
	const struct process *b = *(const struct process *const *)right;

	return strcmp(a->command, b->command) ?: COMPARE(a, b);
}

static void print_commands(struct page *page)
{
	const size_t count = page->job->process_count;
	const struct process **sorted =
		(const struct process **)page_allocate(page, count, sizeof(void *));
	size_t printed = 0;

	for (size_t i = 0; sorted && i < count; i++)
		sorted[i] = &page->job->processes[i];
	if (sorted)
		array_sort((void *)sorted, count, sizeof(void *), by_command);
	for (size_t first = 0, end = 0; sorted && first < count; first = end) {
		char buffer[256];
		struct text who = TEXT_IN(buffer);

		while (end < count && sorted[end]->command == sorted[first]->command)
			end++;
		if (!page_has_room(page, &printed, MAX_LISTED, "Command"))
			continue;
		text_add_processes(&who, sorted + first, end - first);
		if (end - first < count)
			page_paragraph(page, "  ", "%s:", text_string(&who));
		page_paragraph(page, "    ", "%s", sorted[first]->command);
	}
	page_rest(page, printed, MAX_LISTED);
	heap_free((void *)sorted);
}

static void print_setup(struct page *page)
{
	print_chosen(page);
	print_rules(page);
	print_links(page);
	print_commands(page);
	print_objects(page);
	print_processes(page);
}

const struct report_part report_parts[] = {
	{ "What matters", print_job_verdict, false },
	{ NULL, print_troubles, true },
	{ NULL, print_job_stragglers, false },
	{ NULL, print_longest_wait, true },
	{ NULL, print_job_warnings, false },
	{ "Waiting", print_waiting_shares, true },
	{ NULL, place_timeline, false },
	{ NULL, print_outstanding, true },
	{ "Call sites", print_sites, true },
	{ "Traffic", place_matrix, false },
	{ NULL, print_traffic, true },
	{ "Setup", print_setup, true },
};

const size_t report_part_count = ARRAY_SIZE(report_parts);
