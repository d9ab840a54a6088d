/* Builds text in a fixed buffer without allocating. What does not fit is cut. */
#ifndef LFI_BASE_TEXT_H
#define LFI_BASE_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct text {
	char *start;
	size_t length;
	size_t capacity; /* without the final NUL */
};

#define TEXT_IN(array) ((struct text){ .start = (array), .capacity = sizeof(array) - 1 })

static inline void text_add_bytes(struct text *text, const char *bytes, size_t length)
{
	const size_t room = text->capacity - text->length;

	if (length <= room) {
		memcpy(text->start + text->length, bytes, length);
		text->length += length;
	} else {
		memcpy(text->start + text->length, bytes, room);
		text->length += room;
	}
}

static inline void text_add(struct text *text, const char *string)
{
	text_add_bytes(text, string, strlen(string));
}

static inline const char *text_string(struct text *text)
{
	text->start[text->length] = '\0';
	return text->start;
}

void text_add_decimal(struct text *text, uint64_t value);
/* With leading zeros up to @digits, which is from 1 to 20. */
void text_add_padded(struct text *text, uint64_t value, size_t digits);
void text_add_signed(struct text *text, int64_t value);
void text_add_hex(struct text *text, uint64_t value);
/* At most @limit bytes of @string, with \xNN for spaces, backslashes and all but ASCII. */
void text_add_word(struct text *text, const char *string, size_t limit);

#endif
