/* The warnings of the job, and those of its processes with equal ones folded. */

#include "base/heap.h"
#include "output/text/page.h"
#include "results/reader/array.h"

#define MAX_UNFOLDED 12

struct notice {
	const char *message;
	const struct process *process;
};

/* Counts a warning, and says whether there is room for it. */
static bool count_notice(struct page *page, size_t *count)
{
	if (!*count)
		page_print(page, "\n");
	return (*count)++ < MAX_UNFOLDED || page->options.all;
}

static void print_folded_count(struct page *page, size_t count)
{
	if (count > MAX_UNFOLDED && !page->options.all)
		page_paragraph(page, "warning: ", "%s more; `lfi report --all` lists them",
			       as_count(count - MAX_UNFOLDED).text);
}

void print_with_hints(struct page *page, const char *message)
{
	for (const char *lead = "warning: "; message; lead = "  hint: ") {
		const char *hint = strstr(message, HINT_MARK);

		page_paragraph(page, lead, "%.*s", hint ? (int)(hint - message) : -1, message);
		message = hint ? hint + strlen(HINT_MARK) : NULL;
	}
}

static int compare_notices(const void *left, const void *right)
{
	const struct notice *a = left, *b = right;
	const int order = strcmp(a->message, b->message);

	return order ? order : COMPARE(a->process, b->process);
}

static struct notice *find_notices(struct page *page, size_t *count)
{
	struct notice *notices = NULL;

	for (size_t i = 0; i < page->job->process_count; i++) {
		const struct process *process = &page->job->processes[i];

		for (size_t j = 0; j < process->warning_count; j++) {
			struct notice *added = ARRAY_APPEND(notices, *count);

			if (added)
				*added = (struct notice){ process->warnings[j], process };
			else
				page->out_of_memory = true;
		}
	}
	array_sort(notices, *count, sizeof(*notices), compare_notices);
	return notices;
}

static void print_notices(struct page *page)
{
	size_t count = 0, printed = 0;
	struct notice *notices = find_notices(page, &count);
	const struct process **sources =
		(const struct process **)page_allocate(page, count, sizeof(void *));

	for (size_t next = 0; sources && next < count;) {
		const char *message = notices[next].message;
		char buffer[256];
		struct text where = TEXT_IN(buffer);
		size_t source_count = 0;

		for (; next < count && notices[next].message == message; next++)
			sources[source_count++] = notices[next].process;
		text_add_processes(&where, sources, source_count);
		if (count_notice(page, &printed))
			page_paragraph(page, "warning: ", "%s: %s", text_string(&where), message);
	}
	print_folded_count(page, printed);
	heap_free((void *)sources);
	heap_free(notices);
}

void print_warnings(struct page *page)
{
	struct warnings warnings;
	size_t count = 0;

	if (!warnings_find(&warnings, page->job, page->options.scope))
		page->out_of_memory = true;
	/* A site's config can have hundreds of rules for other programs. */
	for (size_t i = 0; i < warnings.count; i++)
		if (count_notice(page, &count))
			print_with_hints(page, warnings.messages[i]);
	print_folded_count(page, count);
	print_notices(page);
	warnings_free(&warnings);
}
