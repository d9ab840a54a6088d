/*
 * A page as one HTML file that loads nothing else. Write to it with page_heading(),
 * page_paragraph() and struct text_table, which keep users' text as text. A paragraph's lead picks
 * its look: "  ! " or "word: " makes an alert, "warning: " a warning, and four spaces or more a
 * line of detail. A table without captions can be sorted.
 */
#ifndef LFI_OUTPUT_HTML_DOCUMENT_H
#define LFI_OUTPUT_HTML_DOCUMENT_H

#include "output/text/page.h"

/* @command is "report", and @title any bytes. */
struct page html_begin(FILE *stream, const char *command, const char *title);
/* Ends the section before it. Headings are one level below. */
void html_section(struct page *page, const char *title);
/* False if memory ran out. */
bool html_end(struct page *page);

/* For markup of one's own, written to page->stream: @string, which may hold any bytes, as text. */
void html_text(struct page *page, const char *string);

#endif
