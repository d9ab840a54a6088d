#include "base/printable.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/macros.h"

bool code_is_in(uint32_t code, const struct code_range *ranges, size_t count)
{
	for (size_t i = 0; i < count && code >= ranges[i].first; i++)
		if (code <= ranges[i].last)
			return true;
	return false;
}

size_t utf8_decode(const char *string, uint32_t *code)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t *bytes = (const uint8_t *)string;
	const size_t length = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);

	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < smallest[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

bool is_control(uint32_t code)
{
	static const struct code_range controls[] = {
		{ 0, 0x1f },	    { 0x7f, 0x9f },	{ 0x61c, 0x61c },   { 0x200b, 0x200f },
		{ 0x2028, 0x202e }, { 0x2066, 0x2069 }, { 0xfeff, 0xfeff },
	};

	return code_is_in(code, controls, ARRAY_SIZE(controls));
}

bool environment_is_utf8(void)
{
	static const char *const names[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = getenv(names[i]);

		if (value && *value)
			return strstr(value, "UTF-8") || strstr(value, "utf-8") ||
			       strstr(value, "UTF8") || strstr(value, "utf8");
	}
	return false;
}

void text_add_printable(struct text *text, const char *string, bool utf8)
{
	while (*string) {
		char escape[sizeof("\\xNN")];
		uint32_t code;
		const size_t length = utf8_decode(string, &code);
		const bool plain = length && !is_control(code) && (utf8 || length == 1);

		if (text->capacity - text->length < (plain ? length : sizeof(escape) - 1))
			return;
		if (plain) {
			text_add_bytes(text, string, length);
			string += length;
		} else {
			snprintf(escape, sizeof(escape), "\\x%02x", (uint8_t)*string++);
			text_add(text, escape);
		}
	}
}
