/* Spells libfabric's numbers by their names. fi_tostr() is out of reach, and not thread safe. */
#ifndef LFI_OUTPUT_DECODE_H
#define LFI_OUTPUT_DECODE_H

#include "base/text.h"
#include "ops/fields.h"

/* Whether the field is left out of what is printed. */
static inline bool field_is_absent(enum field_style style, uint64_t value)
{
	if (style == STYLE_TEXT)
		return !value;
	if (style == STYLE_HIDDEN)
		return true;
	return style >= STYLE_OUT_HEX && style <= STYLE_OUT_ERROR && value == FIELD_ABSENT;
}

/* Any style but STYLE_TEXT. */
void decode_value(struct text *text, enum field_style style, uint64_t value);
/* "FI_EIO" for 5; the number if it has no name. */
void decode_error(struct text *text, uint64_t number);

#endif
