/* The bytes of a config: what editors and web pages leave in them, and what a terminal may see. */
#ifndef LFI_RULES_ENCODING_H
#define LFI_RULES_ENCODING_H

#include "base/text.h"

/*
 * Rewrites @text in place: every line end becomes '\n', typographic spaces and quotes become
 * ASCII, and byte order marks and zero-width spaces go. Lines keep their numbers.
 */
void normalize_text(char *text);

/* Adds @string with \xNN for control characters and for what is not UTF-8. */
void text_add_printable(struct text *text, const char *string);

#endif
