/* What `track` has seen pile up or repeat: messages that nobody took, and registrations. */

#include "output/text/page.h"
#include "results/reader/backlog.h"

#define MAX_LISTED 4

static void print_backlogs(struct page *page)
{
	size_t count = 0;

	for (size_t i = 0; i < page->job->process_count; i++) {
		const struct process *process = &page->job->processes[i];
		uint64_t sent, taken;

		if (process_has_backlog(process, &sent, &taken) &&
		    page_has_room(page, &count, MAX_LISTED, "Messages that were not taken"))
			page_paragraph(page, "  ",
				       "%s was sent %s messages and took %s; the rest wait in the "
				       "provider's memory, or were lost",
				       process_label(process).text, as_count(sent).text,
				       as_count(taken).text);
	}
	page_rest(page, count, MAX_LISTED);
}

static void print_registrations(struct page *page)
{
	size_t count = 0;

	for (size_t i = 0; i < page->job->process_count; i++) {
		const struct process *process = &page->job->processes[i];

		for (size_t j = 0; j < process->registration_count; j++) {
			const struct registration_slot *range = &process->registrations[j];

			if (page_has_room(page, &count, MAX_LISTED,
					  "Memory that is registered over and over"))
				page_paragraph(
					page, "  ",
					"%s registered the %s at %s %s times, which took %s",
					process_label(process).text, as_bytes(range->bytes).text,
					as_hex(range->start).text, as_count(range->count).text,
					as_duration(range->total_ns).text);
		}
	}
	page_rest(page, count, MAX_LISTED);
}

void print_waste(struct page *page)
{
	print_backlogs(page);
	print_registrations(page);
}
