#include "output/text/page.h"

#include <stdarg.h>

#include "base/heap.h"
#include "output/unicode.h"

#define ESCAPE_GROWTH 4 /* a byte becomes \xNN */

void *page_allocate(struct page *page, size_t count, size_t size)
{
	void *memory = heap_allocate(count ? count : 1, size);

	page->out_of_memory |= !memory;
	return memory;
}

static bool keep(struct text *text, const char *string)
{
	const size_t needed = text->length + strlen(string);

	if (needed >= text->capacity) {
		char *larger = heap_resize(text->start, 2, needed + 1);

		if (!larger)
			return false;
		*text = (struct text){ larger, text->length, 2 * needed };
	}
	text_add(text, string);
	return true;
}

void page_print(struct page *page, const char *format, ...)
{
	va_list arguments;
	char *string = NULL;

	if (page->markup)
		return;
	va_start(arguments, format);
	if (page->stream) {
		vfprintf(page->stream, format, arguments);
	} else {
		string = heap_format(format, arguments);
		page->out_of_memory |= !string || !keep(&page->text, string);
	}
	va_end(arguments);
	heap_free(string);
}

/* A list breaks best after a comma, and anything else at a space. */
static size_t line_length(const char *rest, size_t length, size_t room)
{
	const size_t fitting = printable_fit(rest, length, room);
	const char *space;

	if (fitting == length)
		return length;
	for (size_t end = fitting; end > fitting * 2 / 3; end--)
		if (rest[end] == ' ' && rest[end - 1] == ',')
			return end;
	space = memrchr(rest + 1, ' ', fitting);
	if (space)
		return (size_t)(space - rest);
	space = memrchr(rest + 1, '|', fitting);
	return space ? (size_t)(space - rest) : fitting;
}

static void wrap(struct page *page, const char *lead, struct text *text)
{
	const char *rest = text_string(text), *end = rest + text->length;
	const size_t indent = strlen(lead);

	while (rest < end) {
		const size_t length = line_length(rest, (size_t)(end - rest), PAGE_WIDTH - indent);

		page_print(page, "%-*s%.*s\n", (int)indent, lead, (int)length, rest);
		lead = "";
		rest += length + strspn(rest + length, " ");
	}
}

/* A heading has no @lead. */
static void lay_out(struct page *page, const char *lead, const char *raw)
{
	struct text safe = { .capacity = strlen(raw) * ESCAPE_GROWTH };

	safe.start = *raw ? page_allocate(page, safe.capacity + 1, 1) : NULL;
	if (!safe.start)
		return;
	text_add_printable(&safe, raw, page->options.utf8);
	page->paragraph_count++;
	if (!page->markup)
		wrap(page, lead ?: "", &safe);
	else if (lead)
		page->markup->paragraph(page, lead, text_string(&safe));
	else
		page->markup->heading(page, text_string(&safe));
	heap_free(safe.start);
}

void page_paragraph(struct page *page, const char *lead, const char *format, ...)
{
	va_list arguments;
	char *raw;

	va_start(arguments, format);
	raw = heap_format(format, arguments);
	va_end(arguments);
	page->out_of_memory |= !raw;
	if (raw)
		lay_out(page, lead, raw);
	heap_free(raw);
}

void page_heading(struct page *page, const char *title)
{
	page_print(page, "\n");
	lay_out(page, NULL, title);
}

bool page_has_room(struct page *page, size_t *count, size_t most, const char *heading)
{
	if (!*count)
		page_heading(page, heading);
	return (*count)++ < most || page->options.all;
}

void page_rest(struct page *page, size_t count, size_t most)
{
	if (count > most && !page->options.all)
		page_paragraph(page, "  ", "and %s more; `lfi report --all` lists them",
			       as_count(count - most).text);
}
