/* Strings for the formats that have no escapes of their own for arbitrary bytes. */
#ifndef LFI_OUTPUT_ESCAPE_H
#define LFI_OUTPUT_ESCAPE_H

#include <stdio.h>

/* How a format spells two characters inside double quotes. */
struct quoting {
	const char *quote;
	const char *backslash;
};

/*
 * Writes @string with \xNN for each byte of a control character or of invalid UTF-8, and for a
 * backslash before an x, so that different strings stay different.
 */
void write_escaped(FILE *stream, const char *string, struct quoting quoting);

#endif
