/* One-line rules: four columns, then an action and options. */
#include "rules/draft.h"
#include "rules/keys.h"
#include "rules/readers.h"
#include "rules/source.h"
#include "rules/words.h"

#define COLUMN_COUNT 4
#define COLUMNS "PROGRAM PROVIDER ENDPOINT OPS [ACTION] [KEY=VALUE]..."
#define LONGEST_UNIT 3

/* The words of a line, with one of lookahead. */
struct words {
	char *rest;
	struct span next;
	char *line;
};

static struct span advance(struct words *words)
{
	const struct span word = words->next;

	words->next = take_word(&words->rest);
	return word;
}

static bool next_is_plain(const struct words *words)
{
	return words->next.start && !span_has_any(words->next, "=");
}

static bool starts_with(struct span word, const char *prefix)
{
	return span_skip(&word, prefix);
}

/* rsocket's columns are program, domain, type and protocol. */
static bool is_rsocket_line(const struct span columns[COLUMN_COUNT])
{
	return starts_with(columns[1], "AF_") || starts_with(columns[1], "PF_") ||
	       starts_with(columns[1], "INET") || starts_with(columns[2], "SOCK_") ||
	       span_is(columns[2], "STREAM") || starts_with(columns[3], "IPPROTO_");
}

static void report_missing_columns(struct load *load, const struct span *columns, size_t count)
{
	load_error(load, "a rule needs %d columns, and this line has %zu", COLUMN_COUNT, count);
	if (count && key_named(columns[0]))
		load_hint(load, "in a section, write KEY = VALUE");
	else
		load_hint(load, "write " COLUMNS ", with * for any");
}

/* Moves a unit up to its number, for "time=20 us". */
static void join_unit(struct words *words, struct span *value)
{
	if (!value->length || !is_digit(value->start[value->length - 1]) || !next_is_plain(words))
		return;
	char *end = words->line + (value->start - words->line) + value->length;
	char joined[1 + LONGEST_UNIT] = "1";
	const struct span trial = { joined, 1 + words->next.length };
	uint64_t unused;

	if (trial.length > sizeof(joined) || !words->next.length || is_digit(words->next.start[0]))
		return;
	memcpy(joined + 1, words->next.start, words->next.length);
	if (parse_duration(trial, &unused) && parse_size(trial, &unused) && !span_is(trial, "1%"))
		return;
	memcpy(end, joined + 1, words->next.length);
	value->length += advance(words).length;
}

static void report_stray_word(struct load *load, struct span word)
{
	load_error(load, QUOTED " is not an option of the form KEY=VALUE", SHOW(word));
	load_hint(load, "join a list with commas, and quote a value that has spaces");
}

static void read_option(struct load *load, struct words *words, struct span word)
{
	struct span value = word;
	const struct span name = span_split(&value, "=");

	if (!value.start && starts_with(words->next, "=")) {
		value = advance(words);
		span_skip(&value, "=");
	}
	if (!value.start) {
		report_stray_word(load, word);
		return;
	}
	if (!value.length && next_is_plain(words))
		value = advance(words);
	if (value.length && value.start[value.length - 1] == ',') {
		load_error(load, "a comma follows the value of " QUOTED, SHOW(name));
		load_hint(load, "separate options with spaces");
		return;
	}
	join_unit(words, &value);
	draft_set(load, name, value);
}

static void read_action_and_options(struct load *load, struct words *words)
{
	if (next_is_plain(words)) {
		const struct span word = advance(words);

		if (starts_with(words->next, "="))
			read_option(load, words, word);
		else
			draft_set(load, span_of("action"), word);
	}
	while (words->next.start)
		read_option(load, words, advance(words));
}

void read_rule_line(struct load *load, char *line)
{
	static const char names[COLUMN_COUNT][12] = { "program", "provider", "endpoint", "ops" };
	struct span columns[COLUMN_COUNT];
	struct words words = { .rest = line, .line = line };
	size_t count = 0;
	char marker;

	cut_comment(line, &marker);
	if (!quotes_are_closed(load, line))
		return;
	advance(&words);
	if (!words.next.start)
		return;
	while (count < COLUMN_COUNT && next_is_plain(&words))
		columns[count++] = advance(&words);
	if (count < COLUMN_COUNT) {
		report_missing_columns(load, columns, count);
	} else if (is_rsocket_line(columns)) {
		load_error(load, "this looks like a line of rsocket's preload_config");
		load_hint(load,
			  "the columns here are " COLUMNS ", as in: osu_ tcp rdm tagged count");
	} else if (draft_begin(load)) {
		load->draft.is_one_line = true;
		for (size_t i = 0; i < COLUMN_COUNT; i++)
			draft_set(load, span_of(names[i]), columns[i]);
		read_action_and_options(load, &words);
		draft_end(load);
	}
}

void read_rule_lines(struct load *load, char *text)
{
	while (text && !load->stopped) {
		for (char *line = take_line(&text); line && !load->stopped;) {
			char *piece = take_piece(&line);

			load->line++;
			if (line_fits(load, strlen(piece)))
				read_rule_line(load, piece);
		}
	}
}
