/* The columns that matter most come first, and fit in 80. */
#include "cli/top/frame.h"

#include <stdlib.h>

#include "cli/why/second_look.h"
#include "output/finding_totals.h"
#include "output/text/table.h"
#include "output/totals.h"
#include "output/unicode.h"
#include "output/verdict/verdict.h"
#include "results/reader/array.h"
#include "results/reader/waiting.h"

struct drawing {
	struct page page;
	struct text heading;
	struct op_rates rates;
	bool has_rates;
};

static void add_remark(struct text *text, uint64_t count, const char *what)
{
	if (!count)
		return;
	text_add(text, ", ");
	text_add(text, as_count(count).text);
	text_add(text, what);
}

static void write_outstanding_heading(struct drawing *drawing, const struct waiting_list *list)
{
	const struct job *job = drawing->page.job;
	uint64_t untracked = 0;
	bool is_tracked = false;

	for (size_t i = 0; i < job->process_count; i++) {
		is_tracked |= job->processes[i].is_tracked;
		untracked += job->processes[i].untracked;
	}
	text_add(&drawing->heading, list->count		? "Outstanding, oldest first"
				    : list->unsignalled ? "Outstanding: none known"
				    : is_tracked || !job->process_count
					    ? "Outstanding: none"
					    : "Outstanding: needs a track rule");
	add_remark(&drawing->heading, untracked, " missed (table full)");
	add_remark(&drawing->heading, list->unsignalled, " not followed (no completion)");
	add_remark(&drawing->heading, list->idle_count, " idle multi-receive folded");
}

static void print_outstanding_pane(struct drawing *drawing)
{
	/* A terminal of 24 lines shows that many. */
	const struct waiting_layout layout = { .visible_rows = 8, .max_rows = 1000 };
	struct waiting_list list;

	if (!job_list_waiting(drawing->page.job, false, &list)) {
		drawing->page.out_of_memory = true;
		return;
	}
	write_outstanding_heading(drawing, &list);
	add_remark(&drawing->heading, print_waiting(&drawing->page, &list, layout),
		   " more not listed");
	free(list.items);
}

struct rate_labels {
	struct label ok, bytes, again;
};

/* Empty where there is no rate: before the second sample, and for a process that has ended. */
static struct rate_labels label_rates(const struct drawing *drawing, const struct op_rate *rate)
{
	if (!drawing->has_rates || rate->process->state != PROCESS_RUNNING)
		return (struct rate_labels){ 0 };
	return (struct rate_labels){ as_rough_count(rate->per_second.ok),
				     as_bytes(rate->per_second.bytes),
				     as_rough_count(rate->per_second.again) };
}

/* Running processes come first, so that those that have gone never push them off the screen. */
static void add_processes(struct drawing *drawing, struct text_table *table, bool running)
{
	const struct job *job = drawing->page.job;
	size_t next = 0;

	for (size_t i = 0; i < job->process_count; i++) {
		const struct process *process = &job->processes[i];
		struct op_rate sum = { .process = process };
		struct rate_labels labels;

		for (; next < drawing->rates.count && drawing->rates.items[next].process == process;
		     next++) {
			const struct op_rate *rate = &drawing->rates.items[next];

			outcomes_add(&sum.total, &rate->total);
			if (op_moves_data(rate->op))
				outcomes_add(&sum.per_second, &rate->per_second);
		}
		if ((process->state == PROCESS_RUNNING) != running)
			continue;
		labels = label_rates(drawing, &sum);
		TABLE_ROW(table, process_label(process).text, process_state_name(process->state),
			  labels.ok.text, labels.bytes.text, labels.again.text,
			  as_rough_count(sum.total.failures).text,
			  as_rough_count(sum.total.injected).text, process->program, process->host);
	}
}

static void print_processes_pane(struct drawing *drawing)
{
	struct text_table table = {
		.page = &drawing->page,
		.columns = { { "process", COLUMN_WORD },
			     { "state", COLUMN_WORD },
			     { "ops/s", COLUMN_NUMBER },
			     { "sent+RMA/s", COLUMN_NUMBER },
			     { "retries/s", COLUMN_NUMBER },
			     { "errors", COLUMN_NUMBER },
			     { "faults", COLUMN_NUMBER },
			     { "program", COLUMN_NAME },
			     { "host", COLUMN_NAME } },
	};

	text_add(&drawing->heading,
		 drawing->page.job->process_count ? "Processes" : "Processes: none yet");
	add_processes(drawing, &table, true);
	add_processes(drawing, &table, false);
	table_finish(&table);
}

static int compare_rates(const void *left, const void *right)
{
	const struct op_rate *a = left, *b = right;
	const int orders[] = {
		COMPARE(b->per_second.ok, a->per_second.ok),
		COMPARE(b->per_second.again, a->per_second.again),
		COMPARE(b->total.failures, a->total.failures),
		COMPARE(op_moves_data(b->op), op_moves_data(a->op)),
		COMPARE(b->total.ok, a->total.ok),
		COMPARE(a->process, b->process),
	};

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		if (orders[i])
			return orders[i];
	return COMPARE(a->op, b->op);
}

/* It sorts the rates, and so comes after the processes. */
static void print_ops_pane(struct drawing *drawing)
{
	struct text_table table = {
		.page = &drawing->page,
		.columns = { { "process", COLUMN_WORD },
			     { "op", COLUMN_NAME },
			     { "ok/s", COLUMN_NUMBER },
			     { "bytes/s", COLUMN_NUMBER },
			     { "again/s", COLUMN_NUMBER },
			     { "errors", COLUMN_NUMBER },
			     { "faults", COLUMN_NUMBER },
			     { "ok", COLUMN_NUMBER },
			     { "again", COLUMN_NUMBER } },
	};

	text_add(&drawing->heading,
		 drawing->rates.count ? "Ops, busiest first" : "Ops: none counted");
	array_sort(drawing->rates.items, drawing->rates.count, sizeof(struct op_rate),
		   compare_rates);
	for (size_t i = 0; i < drawing->rates.count; i++) {
		const struct op_rate *rate = &drawing->rates.items[i];
		const struct rate_labels labels = label_rates(drawing, rate);

		TABLE_ROW(&table, process_label(rate->process).text, rate->op->name, labels.ok.text,
			  rate->total.bytes && !op_is_receive(rate->op) ? labels.bytes.text : NULL,
			  labels.again.text, as_rough_count(rate->total.failures).text,
			  as_rough_count(rate->total.injected).text,
			  as_rough_count(rate->total.ok).text,
			  as_rough_count(rate->total.again).text);
	}
	table_finish(&table);
}

static bool build_pane(struct pane *pane, struct drawing *drawing,
		       void (*print)(struct drawing *drawing))
{
	char *rest;
	size_t size;

	drawing->heading = TEXT_IN(pane->heading);
	drawing->page.stream = open_memstream(&pane->text, &size);
	if (!drawing->page.stream)
		return false;
	print(drawing);
	if (fclose(drawing->page.stream) || drawing->page.out_of_memory || !pane->text)
		return false;
	for (char *line = strtok_r(pane->text, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (!ARRAY_APPEND(pane->lines, pane->line_count))
			return false;
		pane->lines[pane->line_count - 1] = line + PAGE_INDENT;
	}
	return true;
}

static void summarize(struct text text, const struct job *job, const char *path, bool utf8)
{
	size_t counts[PROCESS_STATE_COUNT] = { 0 }, warnings = 0;
	const size_t findings = count_findings(job);

	for (size_t i = 0; i < job->process_count; i++) {
		counts[job->processes[i].state]++;
		warnings += job->processes[i].warning_count;
	}
	text_add(&text, "lfi top: ");
	text_add(&text, as_count(counts[PROCESS_RUNNING]).text);
	text_add(&text, " running");
	add_remark(&text, counts[PROCESS_EXITED], " exited");
	add_remark(&text, counts[PROCESS_DIED], " died");
	add_remark(&text, job->skipped_count, " unreadable");
	add_remark(&text, findings, findings == 1 ? " finding" : " findings");
	add_remark(&text, warnings,
		   warnings == 1 ? " warning in `lfi report`" : " warnings in `lfi report`");
	text_add(&text, "  ");
	text_add_printable(&text, path, utf8);
}

static bool write_verdict(struct text text, const struct samples *samples, bool utf8)
{
	struct job_verdict verdict;

	if (!verdict_find(&verdict, &samples->now))
		return false;
	if (verdict.kind != WHY_NONE &&
	    (!verdict.hangs || samples->interval_ns || !job_may_be_live(&samples->now))) {
		text_add(&text, verdict_name(verdict.kind));
		text_add(&text, ": ");
		text_add_printable(&text, verdict.summary, utf8);
	}
	verdict_free(&verdict);
	return true;
}

bool frame_build(struct frame *frame, const struct samples *samples, const char *path, bool utf8)
{
	static void (*const printers[PANE_COUNT])(struct drawing *) = {
		[PANE_OUTSTANDING] = print_outstanding_pane,
		[PANE_PROCESSES] = print_processes_pane,
		[PANE_OPS] = print_ops_pane,
	};
	struct drawing drawing = {
		.page = { .job = &samples->now, .options.utf8 = utf8 },
		.has_rates = samples->interval_ns,
	};
	bool complete = samples_rates(samples, &drawing.rates) && !samples->now.out_of_memory;

	memset(frame, 0, sizeof(*frame));
	summarize(TEXT_IN(frame->summary), &samples->now, path, utf8);
	complete = complete && write_verdict(TEXT_IN(frame->verdict), samples, utf8);
	for (size_t i = 0; complete && i < PANE_COUNT; i++)
		complete = build_pane(&frame->panes[i], &drawing, printers[i]);
	free(drawing.rates.items);
	return complete;
}

void frame_free(struct frame *frame)
{
	for (size_t i = 0; i < PANE_COUNT; i++) {
		free(frame->panes[i].text);
		free(frame->panes[i].lines);
	}
}
