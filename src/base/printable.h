/* Names and paths may hold any bytes. This makes them safe to show. */
#ifndef LFI_BASE_PRINTABLE_H
#define LFI_BASE_PRINTABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/text.h"

struct code_range {
	uint32_t first;
	uint32_t last;
};

/* @ranges are in ascending order. */
bool code_is_in(uint32_t code, const struct code_range *ranges, size_t count);

/* The length of the UTF-8 character that starts @string, or 0 if it is not valid. */
size_t utf8_decode(const char *string, uint32_t *code);
/* Whether a terminal would act on the character, or reorder the text around it. */
bool is_control(uint32_t code);
/* Whether the locale variables name UTF-8. The locale itself is not consulted. */
bool environment_is_utf8(void);

/* Adds @string with \xNN for controls, invalid bytes and, unless @utf8, all but ASCII. */
void text_add_printable(struct text *text, const char *string, bool utf8);

#endif
