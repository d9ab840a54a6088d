/* The first lines: what ran, where, and which processes did not exit. */

#include "base/heap.h"
#include "output/text/page.h"
#include "results/reader/array.h"

#define MAX_LISTED_NAMES 3

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* "a, b" for a few distinct names, or "12 hosts". */
static void add_distinct(struct text *text, const char **names, size_t count, const char *many)
{
	size_t distinct = 0;

	array_sort((void *)names, count, sizeof(*names), compare_names);
	for (size_t i = 0; i < count; i++)
		if (!distinct || names[i] != names[distinct - 1])
			names[distinct++] = names[i];
	if (distinct > MAX_LISTED_NAMES) {
		text_add(text, as_count(distinct).text);
		text_add(text, many);
		return;
	}
	for (size_t i = 0; i < distinct; i++) {
		text_add(text, i ? ", " : "");
		text_add(text, names[i]);
	}
}

static void add_programs_and_hosts(struct page *page, struct text *text)
{
	const struct job *job = page->job;
	const char **names = (const char **)page_allocate(page, job->process_count, sizeof(*names));

	if (!names)
		return;
	for (size_t i = 0; i < job->process_count; i++)
		names[i] = job->processes[i].program;
	add_distinct(text, names, job->process_count, " programs");
	text_add(text, " on ");
	for (size_t i = 0; i < job->process_count; i++)
		names[i] = job->processes[i].host;
	add_distinct(text, names, job->process_count, " hosts");
	heap_free((void *)names);
}

/* Only known if every process exited. */
static uint64_t job_duration(const struct job *job)
{
	uint64_t first = UINT64_MAX, last = 0;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];

		if (process->state != PROCESS_EXITED)
			return 0;
		first = process->opened_ns < first ? process->opened_ns : first;
		last = process->exited_ns > last ? process->exited_ns : last;
	}
	return less_or_zero(last, first);
}

static void print_state(struct page *page, enum process_state state, const char *meaning)
{
	const struct job *job = page->job;
	const struct process **found =
		(const struct process **)page_allocate(page, job->process_count, sizeof(void *));
	char buffer[256];
	struct text list = TEXT_IN(buffer);
	size_t count = 0;

	for (size_t i = 0; found && i < job->process_count; i++)
		if (job->processes[i].state == state)
			found[count++] = &job->processes[i];
	if (count) {
		text_add_processes(&list, found, count);
		page_paragraph(page, "  ! ", "%s %s: %s", as_count(count).text, meaning,
			       text_string(&list));
	}
	heap_free((void *)found);
}

void text_add_overview(struct page *page, struct text *text)
{
	const struct job *job = page->job;
	const uint64_t duration = job_duration(job);

	if (!job->process_count) {
		text_add(text, "no processes");
		return;
	}
	if (page->options.scope == SCOPE_PROCESS) {
		text_add(text, process_label(job->processes).text);
	} else {
		text_add(text, as_count(job->process_count).text);
		text_add(text, job->process_count == 1 ? " process" : " processes");
	}
	text_add(text, " of ");
	add_programs_and_hosts(page, text);
	if (duration) {
		text_add(text, ", over ");
		text_add(text, as_duration(duration).text);
	}
}

void print_states(struct page *page)
{
	print_state(page, PROCESS_DIED,
		    "ended with NO EXIT handlers run (signal, abort, _exit or exec)");
	print_state(page, PROCESS_RUNNING, "still RUNNING");
}

void print_overview(struct page *page)
{
	char buffer[OVERVIEW_SIZE];
	struct text what = TEXT_IN(buffer);

	if (!page->job->process_count && !page->job->skipped_count && page->options.source) {
		page_paragraph(page, "no result files in ", "%s", page->options.source);
		return;
	}
	text_add_overview(page, &what);
	page_paragraph(page, "lfi report: ", "%s", text_string(&what));
	if (page->options.scope == SCOPE_JOB)
		print_states(page);
}
