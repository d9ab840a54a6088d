/* End tags are left out where HTML allows it, which makes a large job's page much smaller. */
#include "output/html/document.h"

#include "build_config.h"
#include "output/text/table.h"
#include "output/unicode.h"

#define DETAIL_INDENT 4

static const char style[] = {
#include "output/html/page.css.h"
	0
};

static const char script[] = {
#include "output/html/tables.js.h"
	0
};

static void write_text(struct page *page, const char *string, const char *end)
{
	while (string < end) {
		uint32_t code;
		const size_t length = utf8_decode(string, &code);
		const bool is_plain = length && !is_control(code);

		if (!is_plain)
			fprintf(page->stream, "\\x%02x", (uint8_t)*string);
		else if (strchr("<>&\"", *string))
			fprintf(page->stream, "&#%d;", *string);
		else
			fwrite_unlocked(string, 1, length, page->stream);
		string += is_plain ? length : 1;
	}
}

void html_text(struct page *page, const char *string)
{
	write_text(page, string, string + strlen(string));
}

static void write_element(struct page *page, const char *start, const char *text, const char *end)
{
	fputs(start, page->stream);
	html_text(page, text);
	fputs(end, page->stream);
}

static void write_heading(struct page *page, const char *title)
{
	write_element(page, "<h3>", title, "</h3>\n");
}

static const char *class_of(size_t indent, const char *word)
{
	if (indent >= DETAIL_INDENT)
		return indent > DETAIL_INDENT ? " class=\"detail deeper\"" : " class=detail";
	if (strcmp(word, "warning: ") == 0)
		return " class=warning";
	if (strcmp(word, "hint: ") == 0)
		return " class=hint";
	return *word == '!' || strchr(word, ':') ? " class=alert" : "";
}

/* lfi's messages quote its commands in backticks. Other backticks stay. */
static void write_sentence(struct page *page, const char *text)
{
	const char *start, *end;

	while ((start = strstr(text, "`lfi ")) && (end = strchr(start + 1, '`'))) {
		write_text(page, text, start);
		fputs("<code>", page->stream);
		write_text(page, start + 1, end);
		fputs("</code>", page->stream);
		text = end + 1;
	}
	html_text(page, text);
}

static void write_paragraph(struct page *page, const char *lead, const char *text)
{
	const size_t indent = strspn(lead, " ");
	const char *word = lead + indent;

	fprintf(page->stream, "<p%s>", class_of(indent, word));
	if (*word && *word != '!')
		write_element(page, "<b>", word, "</b>");
	(indent >= DETAIL_INDENT ? html_text : write_sentence)(page, text);
	fputs("</p>\n", page->stream);
}

static void write_cell(struct page *page, const char *tag, enum column_kind kind, const char *text)
{
	static const char *const classes[] = { [COLUMN_NUMBER] = "",
					       [COLUMN_WORD] = " class=word",
					       [COLUMN_NAME] = " class=name",
					       [COLUMN_BAR] = " class=word" };

	fprintf(page->stream, "<%s%s>", tag, classes[kind]);
	html_text(page, text ?: "");
}

static void write_row(const struct text_table *table, const bool *is_used,
		      const struct text_row *row)
{
	struct page *page = table->page;

	fputs("<tr>", page->stream);
	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++)
		if (table->columns[i].kind == COLUMN_BAR && row->cells[i])
			write_element(page, "<td class=bar style=--w:", row->cells[i], ">");
		else if (is_used[i])
			write_cell(page, "td", table->columns[i].kind, row->cells[i]);
	fputs("\n", page->stream);
}

/* Returns how many rows found no room. */
static size_t write_rows(const struct text_table *table, const bool *is_used, size_t width)
{
	struct page *page = table->page;
	size_t in_group = 0, left_out = 0;

	for (const struct text_row *row = table->rows; row < table->rows + table->row_count;
	     row++) {
		if (row == table->rows || row->caption)
			fputs("<tbody>", page->stream);
		if (row->caption) {
			fprintf(page->stream, "<tr><th colspan=%zu scope=rowgroup>", width);
			html_text(page, row->caption);
			in_group = 0;
		} else if (page->most_rows && ++in_group > page->most_rows) {
			left_out++;
		} else {
			write_row(table, is_used, row);
		}
	}
	return left_out;
}

static void write_table(const struct text_table *table)
{
	struct page *page = table->page;
	const bool has_titles = table->columns[0].title;
	bool is_used[TABLE_MAX_COLUMNS] = { 0 };
	size_t width = 0, left_out;

	for (size_t i = 0; i < TABLE_MAX_COLUMNS; i++) {
		for (size_t row = 0; row < table->row_count; row++)
			is_used[i] |= table->rows[row].cells[i] != NULL;
		width += is_used[i];
	}
	fputs(has_titles ? "<div class=table><table><thead><tr>" : "<div class=groups><table>",
	      page->stream);
	for (size_t i = 0; has_titles && i < TABLE_MAX_COLUMNS; i++)
		if (is_used[i])
			write_cell(page, "th", table->columns[i].kind, table->columns[i].title);
	left_out = write_rows(table, is_used, width);
	fputs("</table></div>\n", page->stream);
	page_rest(page, left_out, 0);
}

struct page html_begin(FILE *stream, const char *command, const char *title)
{
	static const struct markup html = { write_heading, write_paragraph, write_table };
	struct page page = { .markup = &html, .stream = stream, .options.utf8 = true };

	fprintf(stream,
		"<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
		"<meta name=viewport content=\"width=device-width, initial-scale=1\">\n"
		"<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; "
		"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
		"<title>lfi %s: ",
		command);
	html_text(&page, title);
	fprintf(stream,
		"</title>\n<style>\n%s</style>\n<main>\n<section>\n<h1><small>lfi %s</small> ",
		style, command);
	write_element(&page, "", title, "</h1>\n");
	return page;
}

void html_section(struct page *page, const char *title)
{
	write_element(page, "</section>\n<section>\n<h2>", title, "</h2>\n");
}

bool html_end(struct page *page)
{
	fprintf(page->stream,
		"</section>\n</main>\n<footer>Made by lfi " LFI_VERSION "</footer>\n"
		"<script>\n%s</script>\n",
		script);
	return !page->out_of_memory;
}
