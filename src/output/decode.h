/* Spells libfabric's numbers by their names. fi_tostr() is out of reach, and not thread safe. */
#ifndef LFI_OUTPUT_DECODE_H
#define LFI_OUTPUT_DECODE_H

#include "base/text.h"
#include "results/event.h"

/* Whether the event's value at @index is left out of what is printed. */
static inline bool field_is_absent(const struct event *event, size_t index, enum field_style style)
{
	if (style == STYLE_TEXT)
		return !event->values[index];
	if (style == STYLE_CQ_DATA)
		return !(event->marks & MARK_HAS_DATA);
	return style == STYLE_HIDDEN ||
	       (STYLE_IS_OUTPUT(style) && event->values[index] == FIELD_ABSENT);
}

/* Any style but STYLE_TEXT. */
void decode_value(struct text *text, enum field_style style, uint64_t value);
/* "FI_EIO" for 5; the number if it has no name. */
void decode_error(struct text *text, uint64_t number);

#endif
