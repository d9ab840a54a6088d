#include "output/escape.h"

#include "output/unicode.h"

void write_escaped(FILE *stream, const char *string, struct quoting quoting)
{
	while (*string) {
		uint32_t code;
		size_t length = utf8_decode(string, &code);

		if (!length || is_control(code) || (code == '\\' && string[1] == 'x')) {
			fprintf(stream, "%sx%02x", quoting.backslash, (uint8_t)*string);
			length = 1;
		} else if (code == '"' || code == '\\') {
			fputs(code == '"' ? quoting.quote : quoting.backslash, stream);
		} else {
			fwrite_unlocked(string, 1, length, stream);
		}
		string += length;
	}
}
