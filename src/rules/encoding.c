#include "rules/encoding.h"

#include "base/macros.h"
#include "output/unicode.h"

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
			uint32_t code;
			const size_t valid = utf8_decode(text, &code);
			const size_t taken = valid ? valid : 1;
			/* A byte that is not UTF-8 is most likely Latin-1. */
			const char *ascii = replacement(valid ? code : (uint8_t)*text);
			const size_t length = ascii ? strlen(ascii) : taken;

			memmove(out, ascii ? ascii : text, length);
			out += length;
			text += taken;
		}
	}
	*out = '\0';
}
