#include "output/html/sections.h"

#include "base/heap.h"
#include "output/activity_totals.h"
#include "output/finding_totals.h"
#include "output/html/document.h"
#include "output/text/table.h"
#include "output/totals.h"
#include "output/traffic_totals.h"
#include "output/verdict/verdict.h"
#include "output/waiting_totals.h"
#include "results/reader/array.h"

#define MAX_LISTED 8
#define FREED __attribute__((cleanup(waiting_totals_free)))

static struct waiting_totals waiting_of(struct page *page)
{
	struct waiting_totals waiting;

	page->out_of_memory |= !total_waiting(page->job, &waiting);
	return waiting;
}

static bool is_whole_job(const struct page *page)
{
	return page->options.scope == SCOPE_JOB;
}

static void name_rule(struct page *page, const char *rule, const char *gives)
{
	fprintf(page->stream, "<p class=note>The rule <code>%s</code> %s.</p>\n", rule, gives);
}

static bool has_action(const struct job *job, const char *action)
{
	for (size_t i = 0; i < job->rule_count; i++)
		if (job->rules[i]->process_count && strstr(job->rules[i]->actions, action))
			return true;
	return false;
}

static void print_job_verdict(struct page *page)
{
	verdict_print_if_any(page);
	print_states(page);
}

static void print_process(struct page *page, const struct process *process)
{
	static const char *const states[PROCESS_STATE_COUNT] = {
		[PROCESS_EXITED] = "has exited",
		[PROCESS_RUNNING] = "is still running",
		[PROCESS_DIED] = "ended with no exit handlers run",
	};

	page_heading(page, process_label(process).text);
	page_paragraph(page, "", "%s, process %d on %s, %s.", process->program, process->pid,
		       process->host, states[process->state]);
}

static bool has_met_fault(const struct process *process, const struct job_rule *rule)
{
	for (const struct process_rule *share = process->rules;
	     share && share < process->rules + process->rule_count; share++)
		if (share->rule->place == rule->place && share->rule->name == rule->name)
			return share->fired && share->first_fired_ns;
	return false;
}

/* The reader of a page may not know that the faults were asked for. */
static void print_faults(struct page *page)
{
	const struct job *job = page->job;
	const struct process **hit =
		(const struct process **)page_allocate(page, job->process_count, sizeof(void *));
	size_t printed = 0;

	for (size_t i = 0; hit && i < job->rule_count; i++) {
		const struct job_rule *rule = job->rules[i];
		char buffer[256];
		struct text who = TEXT_IN(buffer);
		size_t count = 0;

		for (size_t j = 0; rule->fired && j < job->process_count; j++)
			if (has_met_fault(&job->processes[j], rule))
				hit[count++] = &job->processes[j];
		text_add_processes(&who, hit, count);
		if (count && page_has_room(page, &printed, MAX_LISTED, "Faults that lfi injected"))
			page_paragraph(page, "", "Rule '%s' (%s) fired %s time%s, in %s.",
				       rule->name, rule->actions, as_count(rule->fired).text,
				       plural(rule->fired, "s"), text_string(&who));
	}
	page_rest(page, printed, MAX_LISTED);
	heap_free((void *)hit);
}

static void print_troubles(struct page *page)
{
	if (!is_whole_job(page))
		print_process(page, page->job->processes);
	print_failures(page);
	if (!page->paragraph_count && !count_findings(page->job))
		fputs("<p class=good>Every process has exited, and lfi saw no call fail.</p>\n",
		      page->stream);
	print_findings(page);
}

static void print_job_stragglers(struct page *page)
{
	FREED struct waiting_totals waiting = waiting_of(page);

	print_stragglers(page, &waiting);
}

static void print_longest_wait(struct page *page)
{
	FREED struct waiting_totals waiting = waiting_of(page);
	const struct process_site *top = NULL;
	const char *who = is_whole_job(page) ? "The job" : "This process";
	const struct label share = as_share(share_of(waiting.waiting_ns, waiting.wall_ns));

	for (size_t i = 0; !top && i < waiting.site_count; i++)
		if (waiting.sites[i].sum.waiting_ns && !waiting.sites[i].sum.site->is_background)
			top = &waiting.sites[i].sum;
	if (top)
		page_paragraph(page, "",
			       "%s waits for the fabric %s of the time, most in %s from %s.", who,
			       share.text, top->site->api, top->site->place);
	else if (waiting.process_count)
		page_paragraph(page, "", "%s waits for the fabric %s of the time.", who,
			       share.text);
	print_waste(page);
	print_faults(page);
}

static void print_job_warnings(struct page *page)
{
	print_warnings(page);
	if (!has_action(page->job, "validate"))
		name_rule(page, "* * * *,mem validate",
			  "would also check the program against libfabric's manual");
}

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

static void print_traffic(struct page *page)
{
	size_t before;

	print_peers(page);
	before = page->paragraph_count;
	print_calls(page);
	if (page->paragraph_count == before && !has_action(page->job, "count"))
		name_rule(page, "* * * * count", "gives the calls and their sizes");
	print_answers(page);
	print_latencies(page);
	if (!has_action(page->job, "track"))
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
