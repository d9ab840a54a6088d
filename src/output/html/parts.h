/* What the parts of the HTML report share. */
#ifndef LFI_OUTPUT_HTML_PARTS_H
#define LFI_OUTPUT_HTML_PARTS_H

#include "output/text/page.h"
#include "output/waiting_totals.h"

#define MAX_LISTED 8
#define FREED __attribute__((cleanup(waiting_totals_free)))

static inline struct waiting_totals waiting_of(struct page *page)
{
	struct waiting_totals waiting;

	page->out_of_memory |= !total_waiting(page->job, &waiting);
	return waiting;
}

static inline bool is_whole_job(const struct page *page)
{
	return page->options.scope == SCOPE_JOB;
}

static inline void name_rule(struct page *page, const char *rule, const char *gives)
{
	fprintf(page->stream, "<p class=note>The rule <code>%s</code> %s.</p>\n", rule, gives);
}

#endif
