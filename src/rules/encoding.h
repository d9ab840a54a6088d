/* Undoes what editors and web pages do to the bytes of a config. */
#ifndef LFI_RULES_ENCODING_H
#define LFI_RULES_ENCODING_H

/*
 * Rewrites @text in place: every line end becomes '\n', typographic spaces and quotes become
 * ASCII, and byte order marks and zero-width spaces go. Lines keep their numbers.
 */
void normalize_text(char *text);

#endif
