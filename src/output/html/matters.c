#include "output/html/matters.h"

#include "base/heap.h"
#include "output/finding_totals.h"
#include "output/html/parts.h"
#include "output/verdict/verdict.h"

void print_job_verdict(struct page *page)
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
	     share < ARRAY_END(process->rules, process->rule_count); share++)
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
				       rule->name, rule->keys ?: rule->actions,
				       as_count(rule->fired).text, plural(rule->fired, "s"),
				       text_string(&who));
	}
	page_rest(page, printed, MAX_LISTED);
	heap_free((void *)hit);
}

/* Whether all of the job was watched, to its completions, and left alone. */
static bool is_clean_bill(struct page *page)
{
	const struct job *job = page->job;
	struct warnings warnings;
	bool is_clean = warnings_find(&warnings, job, SCOPE_JOB) && !warnings.count;

	warnings_free(&warnings);
	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		is_clean &= process->is_tracked &&
			    !(process->inbox.untracked & (BIT(MESSAGE_KIND_COUNT) - 1)) &&
			    !process->is_picked && !process->warning_count;
		for (size_t j = 0; j < process->rule_count; j++)
			is_clean &= !process->rules[j].first_fired_ns;
	}
	return is_clean;
}

static void print_no_failure(struct page *page)
{
	fputs(is_clean_bill(page)
		      ? "<p class=good>No failure was seen, and every process reached its exit. "
			"The results do not have their exit statuses.</p>\n"
		      : "<p>These results hold no failure. They have only the calls that the rules "
			"select, and no exit statuses.</p>\n",
	      page->stream);
}

void print_troubles(struct page *page)
{
	if (!is_whole_job(page))
		print_process(page, page->job->processes);
	print_failures(page);
	if (!page->paragraph_count && !count_findings(page->job))
		print_no_failure(page);
	print_findings(page);
}

void print_job_stragglers(struct page *page)
{
	FREED struct waiting_totals waiting = waiting_of(page);

	print_stragglers(page, &waiting);
}

void print_longest_wait(struct page *page)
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

void print_job_warnings(struct page *page)
{
	print_warnings(page);
	if (!job_has_action(page->job, "validate"))
		name_rule(page, "* * * * validate",
			  "would also check the program against libfabric's manual");
}
