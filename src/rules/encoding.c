#include "rules/encoding.h"

#include <stdbool.h>

#include "base/macros.h"

struct character {
	uint32_t code;
	size_t length;
	bool is_valid; /* if not, @code is one byte */
};

static struct character decode(const char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const uint8_t lead = (uint8_t)text[0];
	const struct character byte = { lead, 1, lead < 0x80 };

	if (lead < 0xc0 || lead >= 0xf8)
		return byte;
	const size_t length = 2 + (size_t)(lead >= 0xe0) + (size_t)(lead >= 0xf0);
	uint32_t code = lead & (0x7fU >> length);

	for (size_t i = 1; i < length; i++) {
		if (((uint8_t)text[i] & 0xc0) != 0x80)
			return byte;
		code = code << 6 | ((uint8_t)text[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return byte;
	return (struct character){ code, length, true };
}

/* NULL for a character that stays. */
static const char *replacement(uint32_t code)
{
	static const struct {
		uint32_t first;
		uint32_t last;
		char ascii[2];
	} replacements[] = {
		{ 0xa0, 0xa0, " " },	 { 0x2000, 0x200a, " " },  { 0x200b, 0x200b, "" },
		{ 0x2018, 0x2019, "'" }, { 0x201c, 0x201d, "\"" }, { 0x202f, 0x202f, " " },
		{ 0x3000, 0x3000, " " }, { 0xfeff, 0xfeff, "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(replacements); i++) {
		if (code >= replacements[i].first && code <= replacements[i].last)
			return replacements[i].ascii;
	}
	return NULL;
}

void normalize_text(char *text)
{
	char *out = text;

	while (*text) {
		if (unlikely(*text == '\r')) {
			text += text[1] == '\n' ? 2 : 1;
			*out++ = '\n';
		} else if (likely((uint8_t)*text < 0x80)) {
			*out++ = *text++;
		} else {
			const struct character character = decode(text);
			const char *ascii = replacement(character.code);
			const size_t length = ascii ? strlen(ascii) : character.length;

			memmove(out, ascii ? ascii : text, length);
			out += length;
			text += character.length;
		}
	}
	*out = '\0';
}

void text_add_printable(struct text *text, const char *string)
{
	while (*string) {
		const struct character character = decode(string);
		const uint32_t code = character.code;

		if (character.is_valid && code >= ' ' && (code < 0x7f || code > 0x9f))
			text_add_bytes(text, string, character.length);
		else
			text_add_word(text, string, character.length);
		string += character.length;
	}
}
