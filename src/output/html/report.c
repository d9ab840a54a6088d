/*
 * The report as HTML. The whole job is plain markup, which can be read where scripts are blocked.
 * The same parts for each process alone are packed into the page's data, for narrow.js. No string
 * there can end the script element: users' text has been through html_text().
 */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "base/heap.h"
#include "output/html/charts.h"
#include "output/html/document.h"
#include "output/html/sections.h"
#include "output/waiting_totals.h"

/* Of each table, for all processes together. */
#define ROW_BUDGET 40000
/* Past this, the tables of each process get fewer rows. */
#define DATA_BUDGET 4700000
#define FEWEST_ROWS 2

static const char style[] = {
#include "output/html/report.css.h"
	0
};

static const char script[] = {
#include "output/html/charts.js.h"
#include "output/html/matrix.js.h"
#include "output/html/timeline.js.h"
/* It calls the others. */
#include "output/html/narrow.js.h"
	0
};

static void write_job(struct page *page)
{
	for (size_t i = 0; i < report_part_count; i++) {
		if (report_parts[i].section)
			html_section(page, report_parts[i].section);
		fputs(report_parts[i].narrows ? "<div class=narrows>\n" : "", page->stream);
		report_parts[i].print(page);
		fputs(report_parts[i].narrows ? "</div>\n" : "", page->stream);
	}
}

/* The job's rule, had only this process run. It borrows the process's histogram. */
static struct job_rule rule_of_one(const struct process_rule *share)
{
	struct job_rule rule = *share->rule;

	rule.process_count = 1;
	rule.matched = share->matched;
	rule.fired = share->fired;
	rule.delays = share->delays;
	rule.tuning = share->tuning;
	rule.link = share->link;
	memcpy(rule.misses, share->misses, sizeof(rule.misses));
	return rule;
}

static void write_parts(struct packer *packer, struct process *process)
{
	struct page *page = &packer->page;
	struct job_rule *rules = page_allocate(page, process->rule_count, sizeof(*rules));
	struct job alone = {
		.processes = process,
		.process_count = 1,
		.rules = (struct job_rule **)page_allocate(page, process->rule_count,
							   sizeof(void *)),
	};
	const char *separator = "[";

	for (size_t i = 0; rules && alone.rules && i < process->rule_count; i++) {
		rules[i] = rule_of_one(&process->rules[i]);
		alone.rules[alone.rule_count++] = &rules[i];
	}
	page->job = &alone;
	for (size_t i = 0; i < report_part_count; i++) {
		if (!report_parts[i].narrows)
			continue;
		report_parts[i].print(page);
		fputs(separator, packer->out->stream);
		packer_flush(packer);
		separator = ",";
	}
	fputs("]", packer->out->stream);
	page->job = NULL;
	heap_free((void *)alone.rules);
	heap_free(rules);
}

static void write_process(struct packer *packer, struct process *process, struct time_axis axis)
{
	FILE *stream = packer->out->stream;

	fprintf(stream,
		"{\"label\":\"%s\",\"rank\":%" PRId32 ",\"permille\":%" PRIu64 ",\"activity\":",
		process_label(process).text, process->rank,
		(uint64_t)(MIN(waiting_share(process), 1) * 1000 + 0.5));
	write_activity(stream, process, 1, axis);
	fputs(",\"marks\":", stream);
	write_marks(packer, process, axis);
	fputs(",\"parts\":", stream);
	write_parts(packer, process);
	fputs("}", stream);
}

static void write_data(struct page *page, size_t most_rows)
{
	const struct job *job = page->job;
	const struct time_axis axis = axis_of(job, MAX_ACTIVITY_COLUMNS);
	FILE *stream = page->stream;
	struct packer packer;

	if (!packer_open(&packer, page))
		return;
	packer.page.options.scope = SCOPE_PROCESS;
	packer.page.most_rows = most_rows;
	fprintf(stream, "{\"lengthNs\":%" PRIu64 ",\"activity\":", axis.length_ns);
	write_activity(stream, job->processes, job->process_count, axis);
	fputs(",\n\"matrix\":", stream);
	write_matrix(page);
	for (size_t i = 0; i < job->process_count; i++) {
		fputs(i ? ",\n" : ",\n\"processes\":[\n", stream);
		write_process(&packer, &job->processes[i], axis);
	}
	fputs("],\n\"pieces\":", stream);
	packer_close(&packer);
	fputs("}", stream);
}

/* For free(); NULL if memory ran out. */
static char *data_of(const struct page *page, size_t most_rows)
{
	struct page draft = *page;
	char *data = NULL;
	size_t size;

	draft.stream = open_memstream(&data, &size);
	if (!draft.stream)
		return NULL;
	write_data(&draft, most_rows);
	draft.out_of_memory |= ferror(draft.stream) != 0;
	if (fclose(draft.stream) == 0 && !draft.out_of_memory)
		return data;
	free(data);
	return NULL;
}

static void write_scripts(struct page *page)
{
	size_t rows =
		page->options.all ? 0 : MAX(ROW_BUDGET / page->job->process_count, FEWEST_ROWS);
	char *data = data_of(page, rows);

	while (data && strlen(data) > DATA_BUDGET && rows / 2 >= FEWEST_ROWS) {
		free(data);
		rows /= 2;
		data = data_of(page, rows);
	}
	page->out_of_memory |= !data;
	if (data)
		fprintf(page->stream,
			"<script id=data type=application/json>\n%s\n</script>\n<script>\n%s</script>\n",
			data, script);
	free(data);
}

bool report_html(FILE *stream, const struct job *job, const struct report_options *options)
{
	char buffer[OVERVIEW_SIZE];
	struct text title = TEXT_IN(buffer);
	struct page page = { .job = job };

	text_add_overview(&page, &title);
	if (page.out_of_memory)
		return false;
	page = html_begin(stream, "report", text_string(&title));
	page.job = job;
	page.options.all = options->all;
	page.options.source = options->source;
	fprintf(stream, "<style>\n%s</style>\n", style);
	if (job->process_count) {
		write_job(&page);
		write_scripts(&page);
	} else {
		print_overview(&page);
		print_warnings(&page);
	}
	return html_end(&page);
}
