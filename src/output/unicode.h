/* Text from result files may hold any bytes. This makes it safe to show. */
#ifndef LFI_OUTPUT_UNICODE_H
#define LFI_OUTPUT_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

/* The length of the UTF-8 character that starts @string, or 0 if it is not valid. */
size_t utf8_decode(const char *string, uint32_t *code);
/* Whether a terminal would act on the character, or reorder the text around it. */
bool is_control(uint32_t code);
/* Whether the locale variables name UTF-8. The locale itself is not consulted. */
bool environment_is_utf8(void);

/* Adds @string with \xNN for controls, invalid bytes and, unless @utf8, all but ASCII. */
void text_add_printable(struct text *text, const char *string, bool utf8);
/* How many of the first @length bytes of printable text fit in @columns, and how wide all are. */
size_t printable_fit(const char *string, size_t length, size_t columns);
size_t printable_width(const char *string, size_t length);

#endif
