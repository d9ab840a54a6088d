/* The parts of the HTML report's first section, in order. */
#ifndef LFI_OUTPUT_HTML_MATTERS_H
#define LFI_OUTPUT_HTML_MATTERS_H

#include "output/text/page.h"

void print_job_verdict(struct page *page);
void print_troubles(struct page *page);
void print_job_stragglers(struct page *page);
void print_longest_wait(struct page *page);
void print_job_warnings(struct page *page);

#endif
