#include "rules/words.h"

/* Follows a text, one character at a time. */
struct quote_state {
	char open;     /* the quote to be closed, or 0 */
	char previous; /* 0 at the start */
};

/* Whether @c opens or closes a quotation. In the middle of a word, as in o'brien, it does not. */
static bool is_quote_mark(struct quote_state *quoting, char c)
{
	const char previous = quoting->previous;

	quoting->previous = c;
	if (c != '"' && c != '\'')
		return false;
	if (quoting->open == c)
		quoting->open = 0;
	else if (!quoting->open && (!previous || strchr(" \t=,!^[:", previous)))
		quoting->open = c;
	else
		return false;
	return true;
}

const char *cut_comment(char *line, char *marker)
{
	struct quote_state quoting = { 0 };

	for (char *c = line; *c; c++) {
		if ((*c == '#' || *c == ';') && !quoting.open && (c == line || is_blank(c[-1]))) {
			*marker = *c;
			*c = '\0';
			return c + 1;
		}
		is_quote_mark(&quoting, *c);
	}
	return NULL;
}

char *take_piece(char **rest)
{
	struct quote_state quoting = { 0 };
	char *piece = *rest;

	*rest = NULL;
	for (char *c = piece; *c; c++) {
		if (*c == '|' && !quoting.open) {
			*c = '\0';
			*rest = c + 1;
			break;
		}
		is_quote_mark(&quoting, *c);
	}
	return piece;
}

static char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* Whether the word goes on with @next, after blanks. An option never continues a list. */
static bool list_continues(char previous, const char *next)
{
	return (previous == ',' || *next == ',') && *next && next[strcspn(next, " \t=")] != '=';
}

static struct span take(char **rest, bool ends_at_blank)
{
	struct quote_state quoting = { 0 };
	char *const start = skip_blanks(*rest);
	char *in = start;
	size_t length = 0;

	while (*in) {
		if (ends_at_blank && !quoting.open && is_blank(*in)) {
			in = skip_blanks(in);
			if (!list_continues(quoting.previous, in))
				break;
		}
		if (!is_quote_mark(&quoting, *in))
			start[length++] = *in;
		in++;
	}
	*rest = in;
	return (struct span){ start, length };
}

struct span take_word(char **rest)
{
	return *skip_blanks(*rest) ? take(rest, true) : (struct span){ NULL, 0 };
}

struct span unquote(char *text)
{
	return take(&text, false);
}

bool quotes_are_closed(struct load *load, const char *text)
{
	struct quote_state quoting = { 0 };

	for (text = strpbrk(text, "\"'") ? text : ""; *text; text++)
		is_quote_mark(&quoting, *text);
	if (!quoting.open)
		return true;
	load_error(load, "a %c quote is never closed", quoting.open);
	load_hint(load, "close it on the same line");
	return false;
}
