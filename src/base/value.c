#include "base/value.h"

#include "base/compat.h"
#include "base/macros.h"

#define MAX_DIVISOR UINT64_C(1000000000000000000)

static const char not_a_number[] = "not a number";
static const char too_large[] = "too large for 64 bits";

struct unit {
	char name[8];
	uint64_t factor;
};

/* A decimal fraction, kept exact. */
struct decimal {
	uint64_t digits;
	uint64_t divisor;
};

bool span_is(struct span span, const char *word)
{
	for (size_t i = 0; i < span.length; i++) {
		if (!word[i] || lower_case(span.start[i]) != lower_case(word[i]))
			return false;
	}
	return !word[span.length];
}

bool span_starts_with(struct span span, struct span prefix)
{
	if (prefix.length > span.length)
		return false;
	for (size_t i = 0; i < prefix.length; i++) {
		if (lower_case(span.start[i]) != lower_case(prefix.start[i]))
			return false;
	}
	return true;
}

bool span_equals(struct span a, struct span b)
{
	return a.length == b.length && span_starts_with(a, b);
}

static void advance(struct span *span, size_t length)
{
	span->start += length;
	span->length -= length;
}

bool span_skip(struct span *span, const char *prefix)
{
	const struct span skipped = span_of(prefix);

	if (!span_starts_with(*span, skipped))
		return false;
	advance(span, skipped.length);
	return true;
}

bool span_has_any(struct span span, const char *characters)
{
	for (; *characters; characters++) {
		if (memchr(span.start, *characters, span.length))
			return true;
	}
	return false;
}

struct span span_trim(struct span span)
{
	while (span.length && is_blank(span.start[0]))
		advance(&span, 1);
	while (span.length && is_blank(span.start[span.length - 1]))
		span.length--;
	return span;
}

struct span span_split(struct span *rest, const char *separator)
{
	const size_t length = strlen(separator);
	const char *found = memmem(rest->start, rest->length, separator, length);
	struct span piece = *rest;

	if (found) {
		piece.length = (size_t)(found - piece.start);
		advance(rest, piece.length + length);
	} else {
		*rest = (struct span){ NULL, 0 };
	}
	return piece;
}

static unsigned int digit_value(char c)
{
	const char letter = lower_case(c);

	if (is_digit(c))
		return (unsigned int)(c - '0');
	return letter >= 'a' && letter <= 'f' ? (unsigned int)(letter - 'a' + 10) : 16;
}

static bool append_digit(uint64_t *value, unsigned int base, char digit)
{
	return !__builtin_mul_overflow(*value, base, value) &&
	       !__builtin_add_overflow(*value, digit_value(digit), value);
}

static const char *why_no_number(struct span text)
{
	if (text.length > 1 && text.start[0] == '-' && is_digit(text.start[1]))
		return "it cannot be negative";
	return not_a_number;
}

const char *parse_number(struct span text, uint64_t *value)
{
	text = span_trim(text);
	const unsigned int base = span_skip(&text, "0x") ? 16 : 10;

	*value = 0;
	if (!text.length)
		return not_a_number;
	for (size_t i = 0; i < text.length; i++) {
		if (digit_value(text.start[i]) >= base)
			return why_no_number(text);
		if (!append_digit(value, base, text.start[i]))
			return too_large;
	}
	return NULL;
}

/* Leaves in @text what follows the number. */
static const char *take_decimal(struct span *text, struct decimal *number)
{
	bool in_fraction = false;
	size_t i = 0;

	*text = span_trim(*text);
	*number = (struct decimal){ 0, 1 };
	for (; i < text->length; i++) {
		const char c = text->start[i];

		if (c == '.' && !in_fraction && i + 1 < text->length &&
		    is_digit(text->start[i + 1])) {
			in_fraction = true;
			continue;
		}
		if (c == ',')
			return "a number has no comma";
		if (!is_digit(c))
			break;
		if (number->divisor == MAX_DIVISOR || !append_digit(&number->digits, 10, c))
			return in_fraction ? "too many digits" : too_large;
		if (in_fraction)
			number->divisor *= 10;
	}
	if (!i)
		return why_no_number(*text);
	advance(text, i);
	*text = span_trim(*text);
	return NULL;
}

static const char *parse_quantity(struct span text, const struct unit *units, size_t unit_count,
				  uint64_t *value)
{
	struct decimal number;
	const char *problem = take_decimal(&text, &number);

	if (problem)
		return problem;
	for (size_t i = 0; i < unit_count; i++) {
		if (!span_is(text, units[i].name))
			continue;
		const __uint128_t scaled = (__uint128_t)number.digits * units[i].factor;

		if (scaled % number.divisor)
			return "not a whole number of the smallest unit";
		if (scaled / number.divisor > UINT64_MAX)
			return too_large;
		*value = (uint64_t)(scaled / number.divisor);
		return NULL;
	}
	return text.length ? "unknown unit" : "it needs a unit (ns, us, ms or s)";
}

const char *parse_size(struct span text, uint64_t *value)
{
	static const struct unit units[] = {
		{ "", 1 },	    { "b", 1 },	       { "k", BIT(10) },   { "kb", BIT(10) },
		{ "kib", BIT(10) }, { "m", BIT(20) },  { "mb", BIT(20) },  { "mib", BIT(20) },
		{ "g", BIT(30) },   { "gb", BIT(30) }, { "gib", BIT(30) },
	};

	if (span_starts_with(span_trim(text), span_of("0x")))
		return parse_number(text, value);
	return parse_quantity(text, units, ARRAY_SIZE(units), value);
}

const char *parse_duration(struct span text, uint64_t *value)
{
	/* The micro sign in UTF-8 and in Latin-1, and the Greek letter that looks the same. */
	static const struct unit units[] = {
		{ "ns", 1 },	       { "us", 1000 },	      { "ms", 1000000 },
		{ "s", 1000000000 },   { "\xc2\xb5s", 1000 }, { "\xb5s", 1000 },
		{ "\xce\xbcs", 1000 },
	};

	if (!parse_number(text, value) && !*value)
		return NULL;
	return parse_quantity(text, units, ARRAY_SIZE(units), value);
}

const char *parse_rate(struct span text, uint64_t *value)
{
	static const struct unit units[] = { { "bit", 1 },
					     { "kbit", 1000 },
					     { "mbit", 1000000 },
					     { "gbit", 1000000000 },
					     { "tbit", 1000000000000 } };
	const struct span amount = span_trim(span_split(&text, "/"));
	const char *problem;

	if (text.start && !span_is(span_trim(text), "s"))
		return "it must be per second, as /s";
	if (!parse_number(amount, value) && !*value)
		return NULL;
	problem = parse_quantity(amount, units, ARRAY_SIZE(units), value);
	if (!problem || (amount.length && lower_case(amount.start[amount.length - 1]) == 't'))
		return problem;
	problem = parse_size(amount, value);
	if (problem)
		return problem;
	if (!text.start || amount.start[amount.length - 1] == 'b')
		return "it could be bits or bytes";
	return __builtin_mul_overflow(*value, 8, value) ? too_large : NULL;
}

const char *parse_range(struct span text, number_parser *parse, uint64_t *first, uint64_t *last)
{
	const struct span low = span_trim(span_split(&text, ".."));
	const struct span high = span_trim(text);
	const char *problem = NULL;

	if (!text.start) {
		problem = parse(low, first);
		if (!problem)
			*last = *first;
		else if (low.length > 1 && memchr(low.start + 1, '-', low.length - 1))
			problem = "a range is written FIRST..LAST";
		return problem;
	}
	*first = 0;
	*last = UINT64_MAX;
	if (!low.length && !high.length)
		return "a range needs at least one end";
	if (span_starts_with(high, span_of(".")))
		return "a range has two dots";
	if (low.length)
		problem = parse(low, first);
	if (!problem && high.length)
		problem = parse(high, last);
	return !problem && *first > *last ? "the range ends before it starts" : problem;
}

const char *parse_probability(struct span text, double *value)
{
	struct decimal number;
	const char *problem = take_decimal(&text, &number);

	if (problem)
		return problem;
	if (text.length && !span_is(text, "%"))
		return not_a_number;
	/* One division, so that 5% and 0.05 are the same double. */
	*value = (double)number.digits / ((double)number.divisor * (text.length ? 100 : 1));
	if (*value > 1)
		return text.length ? "more than 100%" : "more than 1; a percentage needs its %";
	return NULL;
}

const char *parse_switch(struct span text, bool *value)
{
	static const char words[][8] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (span_is(span_trim(text), words[i])) {
			*value = i % 2;
			return NULL;
		}
	}
	return "neither yes nor no";
}

int signal_named(struct span name)
{
	span_skip(&name, "SIG");
	for (int number = 1; number <= LAST_PLAIN_SIGNAL; number++)
		if (sigabbrev_np(number) && span_is(name, sigabbrev_np(number)))
			return number;
	return 0;
}
