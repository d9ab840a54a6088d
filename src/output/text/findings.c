/* What `validate` found. */

#include "output/finding_totals.h"
#include "output/text/page.h"

#define MAX_FINDINGS 8
#define MAX_FRAMES 6

static void print_call(struct page *page, const char *role, const struct named_call *call)
{
	const struct call_site *site = call->site;
	const size_t shown = page->options.all || call->frame_count < MAX_FRAMES ? call->frame_count
										 : MAX_FRAMES;

	if (site->is_of_library && *site->object)
		page_paragraph(page, "    ", "%s %s, under %s from %s", role, call->op ?: "a call",
			       site->api, site->place);
	else
		page_paragraph(page, "    ", "%s %s", role, call->op ?: "a call");
	for (size_t i = 0; i < shown; i++)
		page_paragraph(page, i ? "      by " : "      at ", "%s", call->frames[i].place);
}

static void print_finding(struct page *page, const struct finding_total *total)
{
	const struct process_finding *finding = total->earliest;
	char buffer[512];
	struct text where = TEXT_IN(buffer);

	if (total->count > 1) {
		text_add(&where, " ");
		text_add(&where, as_count(total->count).text);
		text_add(&where, " times");
	}
	text_add(&where, " in ");
	text_add_processes(&where, total->processes, total->process_count);
	if (total->count > 1)
		text_add(&where, "; first");
	if (total->process_count > 1) {
		text_add(&where, " in ");
		text_add(&where, process_label(total->earliest_in).text);
	}
	page_paragraph(page, "  ! ", "%s%s: %s%s%s%s", finding->check, text_string(&where),
		       finding->message, *finding->manual ? " (see " : "", finding->manual,
		       *finding->manual ? ")" : "");
	if (finding->call)
		print_call(page, "in", finding->call);
	if (finding->other)
		print_call(page, "the other call is", finding->other);
}

static bool is_validated(const struct process *process)
{
	for (size_t i = 0; i < process->rule_count; i++)
		if (process->rules[i].matched &&
		    strstr(process->rules[i].rule->actions, "validate"))
			return true;
	return false;
}

static void print_no_findings(struct page *page)
{
	const struct job *job = page->job;
	size_t count = 0;

	for (size_t i = 0; i < job->process_count; i++)
		count += is_validated(&job->processes[i]);
	if (!count)
		return;
	page_print(page, "\n");
	page_paragraph(page, "", "No findings in the %s process%s that `validate` checked.",
		       as_count(count).text, plural(count, "es"));
}

void print_findings(struct page *page)
{
	struct finding_totals totals;
	size_t count = 0;

	if (!count_findings(page->job)) {
		print_no_findings(page);
		return;
	}
	page->out_of_memory |= !total_findings(page->job, &totals);
	for (size_t i = 0; i < totals.count; i++)
		if (page_has_room(page, &count, MAX_FINDINGS, "Findings, earliest first"))
			print_finding(page, &totals.items[i]);
	page_rest(page, count, MAX_FINDINGS);
	finding_totals_free(&totals);
}
