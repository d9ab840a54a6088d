/*
 * Packs many fragments of HTML that are much alike. A fragment is cut before each tag, and written
 * as the numbers of its pieces, in letters: base 26, with the last digit in upper case.
 */
#ifndef LFI_OUTPUT_HTML_PACKER_H
#define LFI_OUTPUT_HTML_PACKER_H

#include "output/text/page.h"

struct packer {
	struct page page; /* takes the fragments */
	struct page *out;
	char *fragment;
	size_t fragment_size;
	struct set *numbers;
	char **pieces;
	size_t piece_count;
};

/* False if memory ran out; then there is nothing to close. */
bool packer_open(struct packer *packer, struct page *out);
/* Writes what its page has taken since the last time as a JSON string. */
void packer_flush(struct packer *packer);
/* Writes the pieces as a JSON list. */
void packer_close(struct packer *packer);

#endif
