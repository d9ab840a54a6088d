/* What failed, what may have failed unseen, and the errors that are only answers. */

#include "output/decode.h"
#include "output/failure_totals.h"
#include "output/text/page.h"

#define MAX_FAILURES 8
#define MAX_COUNTERS 4

static void print_counter(struct page *page, const struct process *process,
			  const struct counter_chunk *seen)
{
	page_paragraph(page, "  ",
		       "%s: %s post%s only on a counter. The program last read %s from it, and %s.",
		       process_label(process).text, as_count(seen->posts).text,
		       seen->posts == 1 ? " completes" : "s complete", as_count(seen->value).text,
		       seen->flags & COUNTER_ERRORS_READ
			       ? "its errors do not explain the rest"
			       : "never read its errors, so the rest may have failed");
}

/* A counter that the program never reads is none that it waits for. */
static void print_counters(struct page *page)
{
	size_t count = 0;

	for (size_t i = 0; i < page->job->process_count; i++) {
		const struct process *process = &page->job->processes[i];

		for (size_t j = 0; j < process->counter_count; j++) {
			const struct counter_chunk *seen = &process->counters[j].seen;

			if (!(seen->flags & COUNTER_READ) || !seen->posts ||
			    counter_shortfall(seen) <= seen->errors)
				continue;
			if (page_has_room(page, &count, MAX_COUNTERS,
					  "Counters that are behind their posts"))
				print_counter(page, process, seen);
		}
	}
	page_rest(page, count, MAX_COUNTERS);
}

void print_failures(struct page *page)
{
	struct error_totals totals;
	size_t count = 0;

	page->out_of_memory |= !total_errors(page->job, &totals);
	for (size_t i = 0; i < totals.count; i++) {
		char buffer[1024];
		struct text text = TEXT_IN(buffer);

		if (totals.items[i].earliest->answer != ANSWER_FAILURE ||
		    !page_has_room(page, &count, MAX_FAILURES, "Failures, earliest first"))
			continue;
		text_add_failure(&text, &totals.items[i]);
		page_paragraph(page, "  ! ", "%s", text_string(&text));
	}
	page_rest(page, count, MAX_FAILURES);
	error_totals_free(&totals);
	print_counters(page);
}

void print_answers(struct page *page)
{
	static const char meanings[][48] = { [ANSWER_NO_MESSAGE] = "empty probes",
					     [ANSWER_CANCELLED] = "cancels",
					     [ANSWER_DISCONNECTED] =
						     "a connection ended, or its peer died",
					     [ANSWER_WAIT_ENDED] = "waits that ended",
					     [ANSWER_QUERY] = "queries" };
	struct error_totals totals;
	char buffer[2048];
	struct text list = TEXT_IN(buffer);

	page->out_of_memory |= !total_errors(page->job, &totals);
	for (size_t i = 0; i < totals.count; i++) {
		const struct process_error *error = totals.items[i].earliest;

		if (!*meanings[error->answer])
			continue;
		text_add(&list, list.length ? ", " : "");
		text_add(&list, error->op);
		text_add(&list, " ");
		decode_error(&list, (uint32_t)error->first.error);
		text_add(&list, " ");
		text_add(&list, as_count(totals.items[i].count).text);
		text_add(&list, " (");
		text_add(&list, meanings[error->answer]);
		text_add(&list, ")");
	}
	if (list.length) {
		page_heading(page, "Ordinary answers, which are no failures");
		page_paragraph(page, "  ", "%s", text_string(&list));
	}
	error_totals_free(&totals);
}
