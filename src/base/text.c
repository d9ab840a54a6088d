#include "base/text.h"

static const char hex_digits[] = "0123456789abcdef";

void text_add_padded(struct text *text, uint64_t value, size_t digits)
{
	char buffer[20];
	char *const end = buffer + sizeof(buffer);
	char *start = end;

	memset(buffer, '0', sizeof(buffer));
	for (; value; value /= 10)
		*--start = (char)('0' + value % 10);
	if (start > end - digits)
		start = end - digits;
	text_add_bytes(text, start, (size_t)(end - start));
}

void text_add_decimal(struct text *text, uint64_t value)
{
	text_add_padded(text, value, 1);
}

void text_add_signed(struct text *text, int64_t value)
{
	if (value < 0)
		text_add(text, "-");
	text_add_decimal(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void text_add_hex(struct text *text, uint64_t value)
{
	char buffer[16];
	size_t length = 0;

	do {
		buffer[sizeof(buffer) - ++length] = hex_digits[value & 15];
		value >>= 4;
	} while (value);
	text_add(text, "0x");
	text_add_bytes(text, buffer + sizeof(buffer) - length, length);
}

void text_add_word(struct text *text, const char *string, size_t limit)
{
	for (size_t i = 0; i < limit && string[i]; i++) {
		const uint8_t byte = (uint8_t)string[i];
		const char escape[] = { '\\', 'x', hex_digits[byte >> 4], hex_digits[byte & 15] };

		if (byte > ' ' && byte < 0x7f && byte != '\\')
			text_add_bytes(text, string + i, 1);
		else
			text_add_bytes(text, escape, sizeof(escape));
	}
}
