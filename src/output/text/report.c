/* The report as text. The warnings come last, where a terminal leaves them in view. */

#include "base/heap.h"
#include "output/text/page.h"
#include "output/verdict/verdict.h"

static bool print_page(struct page *page)
{
	print_overview(page);
	verdict_print_if_any(page);
	print_findings(page);
	print_failures(page);
	print_profile(page);
	print_pending(page, PENDING_AT_TOP);
	print_waste(page);
	print_calls(page);
	print_answers(page);
	print_latencies(page);
	print_pending(page, PENDING_BELOW);
	print_processes(page);
	print_peers(page);
	print_rules(page);
	print_links(page);
	print_objects(page);
	print_chosen(page);
	print_warnings(page);
	return !page->out_of_memory;
}

bool report_text(FILE *stream, const struct job *job, const struct report_options *options)
{
	return print_page(&(struct page){ .stream = stream, .job = job, .options = *options });
}

char *report_text_string(const struct job *job, const struct report_options *options)
{
	struct page page = { .job = job, .options = *options };

	if (print_page(&page) && page.text.start)
		return (char *)text_string(&page.text);
	heap_free(page.text.start);
	return NULL;
}
