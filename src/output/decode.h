/* Spells libfabric's numbers by their names. fi_tostr() is out of reach, and not thread safe. */
#ifndef LFI_OUTPUT_DECODE_H
#define LFI_OUTPUT_DECODE_H

#include "base/text.h"
#include "ops/fields.h"

/* Any style but STYLE_TEXT. */
void decode_value(struct text *text, enum field_style style, uint64_t value);
/* "FI_EIO" for 5; the number if it has no name. */
void decode_error(struct text *text, uint64_t number);

#endif
