/* Quotes, comments and words, the same in one-line rules and INI sections. All edit in place. */
#ifndef LFI_RULES_WORDS_H
#define LFI_RULES_WORDS_H

#include "rules/load.h"

/* Cuts a comment off @line. Returns it, from after its # or ; with that in @marker; or NULL. */
const char *cut_comment(char *line, char *marker);

/* Cuts the text up to an unquoted '|' off @rest, which is NULL after the last piece. */
char *take_piece(char **rest);

/*
 * Takes the next word from @rest, without its quotes. Blanks beside a comma do not end it.
 * Its start is NULL at the end of the text.
 */
struct span take_word(char **rest);

/* All of @text, without its quotes. */
struct span unquote(char *text);

/* Reports a quote that is never closed. */
bool quotes_are_closed(struct load *load, const char *text);

#endif
