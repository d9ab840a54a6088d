/* The readers of rules edit in place, so they get a copy, and tell only where things are. */
#include "cli/vary/rules.h"

#include <stdio.h>
#include <stdlib.h>

#include "rules/source.h"
#include "rules/words.h"

struct span last_rule(const char *lines)
{
	char *const copy = strdup(lines);
	struct span last = { NULL, 0 };

	for (char *text = copy; text;) {
		for (char *line = take_line(&text); line;) {
			char *piece = take_piece(&line), marker;
			struct span rule;

			cut_comment(piece, &marker);
			rule = span_trim(span_of(piece));
			if (rule.length)
				last = (struct span){ lines + (rule.start - copy), rule.length };
		}
	}
	free(copy);
	return last;
}

char *rule_without(struct span rule, const char *key)
{
	char *const copy = strndup(rule.start, rule.length);
	char *kept = copy ? calloc(1, rule.length + 1) : NULL;
	bool is_dropping = false;
	size_t length = 0;

	/* An option runs up to the next, as "time = 20 us" is one. */
	for (char *rest = copy; kept && *rest;) {
		const size_t start = (size_t)(rest - copy);
		struct span value = take_word(&rest);
		const struct span name = span_split(&value, "=");

		if (name.length && (value.start || *rest == '='))
			is_dropping = span_is(name, key);
		for (size_t i = start; !is_dropping && copy + i < rest; i++)
			kept[length++] = rule.start[i];
	}
	while (length && is_blank(kept[length - 1]))
		kept[--length] = '\0';
	free(copy);
	return kept;
}

char *rule_with(struct span before, const char *rule, const char *key, const char *value)
{
	const char *quote = strpbrk(value, " \t|") ? "'" : "";
	char *lines;

	if (asprintf(&lines, "%.*s%s %s=%s%s%s", (int)before.length, before.start, rule, key, quote,
		     value, quote) < 0)
		return NULL;
	return lines;
}
