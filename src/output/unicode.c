#include "output/unicode.h"

#include "base/macros.h"

/* wcwidth() needs the locale, which is the program's. These are the large blocks of wide text. */
static size_t next_width(const char *string, size_t *offset)
{
	static const struct code_range wide[] = {
		{ 0x1100, 0x115f }, { 0x2e80, 0xa4cf },	  { 0xac00, 0xd7a3 },	{ 0xf900, 0xfaff },
		{ 0xff00, 0xff60 }, { 0x1f300, 0x1faff }, { 0x20000, 0x3fffd },
	};
	uint32_t code;
	const size_t length = utf8_decode(string + *offset, &code);

	*offset += length ? length : 1;
	return code_is_in(code, wide, ARRAY_SIZE(wide)) ? 2 : 1;
}

size_t printable_fit(const char *string, size_t length, size_t columns)
{
	size_t fitting = 0, width = 0;

	for (size_t offset = 0; offset < length; fitting = offset) {
		width += next_width(string, &offset);
		if (width > columns)
			break;
	}
	return fitting;
}

size_t printable_width(const char *string, size_t length)
{
	size_t width = 0;

	for (size_t offset = 0; offset < length;)
		width += next_width(string, &offset);
	return width;
}
