#include "output/text/units.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/text.h"

struct display_unit {
	uint64_t size;
	const char *suffix;
};

struct label as_plain(uint64_t value)
{
	struct label label = { "" };

	text_add_decimal(&TEXT_IN(label.text), value);
	return label;
}

struct label as_hex(uint64_t value)
{
	struct label label = { "" };

	text_add_hex(&TEXT_IN(label.text), value);
	return label;
}

/* Rounds down, so that a value never shows as a whole one of the next unit. */
static struct label in_units(uint64_t value, const struct display_unit *units, size_t count)
{
	const struct display_unit *unit = &units[count - 1];
	struct label label = { "" };
	struct text text = TEXT_IN(label.text);
	uint64_t tenths;

	while (unit > units && value < unit->size)
		unit--;
	tenths = value % unit->size * 10 / unit->size;
	text_add_decimal(&text, value / unit->size);
	if (tenths && value / unit->size < 100) {
		text_add(&text, ".");
		text_add_decimal(&text, tenths);
	}
	text_add(&text, unit->suffix);
	return label;
}

static struct label as_count_exact_below(uint64_t value, uint64_t limit)
{
	static const struct display_unit units[] = {
		{ 1000, "k" },		{ 1000000, "M" },	   { 1000000000, "G" },
		{ 1000000000000, "T" }, { 1000000000000000, "P" },
	};
	struct label label = { "" };
	struct text text = TEXT_IN(label.text);
	uint64_t group = 1;

	if (value >= limit)
		return in_units(value, units, ARRAY_SIZE(units));
	while (value / group >= 1000)
		group *= 1000;
	text_add_decimal(&text, value / group);
	for (group /= 1000; group; group /= 1000) {
		text_add(&text, ",");
		text_add_padded(&text, value / group % 1000, 3);
	}
	return label;
}

struct label as_count(uint64_t value)
{
	return as_count_exact_below(value, 10000000);
}

struct label as_rough_count(uint64_t value)
{
	return as_count_exact_below(value, 10000);
}

struct label as_bytes(uint64_t bytes)
{
	static const struct display_unit units[] = {
		{ 1, " B" },	     { BIT(10), " KiB" }, { BIT(20), " MiB" }, { BIT(30), " GiB" },
		{ BIT(40), " TiB" }, { BIT(50), " PiB" }, { BIT(60), " EiB" },
	};

	return in_units(bytes, units, ARRAY_SIZE(units));
}

struct label as_byte_rate(uint64_t bytes)
{
	struct label label = { "" };
	struct text text = TEXT_IN(label.text);

	text_add(&text, as_bytes(bytes).text);
	text_add(&text, "/s");
	return label;
}

struct label as_bit_rate(uint64_t bits)
{
	static const struct display_unit units[] = {
		{ 1, " bit" },
		{ 1000, " kbit" },
		{ 1000000, " Mbit" },
		{ 1000000000, " Gbit" },
	};

	return in_units(bits, units, ARRAY_SIZE(units));
}

struct label as_duration(uint64_t ns)
{
	static const struct display_unit units[] = {
		{ 1, " ns" },	    { NS_PER_US, " us" },      { NS_PER_MS, " ms" },
		{ NS_PER_S, " s" }, { 60 * NS_PER_S, " min" }, { 3600 * NS_PER_S, " h" },
	};

	return in_units(ns, units, ARRAY_SIZE(units));
}

struct label as_share(double share)
{
	const uint64_t percent = (uint64_t)(MIN(share, UINT32_MAX) * 100 + 0.5);
	struct label label = { "" };
	struct text text = TEXT_IN(label.text);

	if (share > 0 && !percent)
		text_add(&text, "<1");
	else
		text_add_decimal(&text, percent);
	text_add(&text, "%");
	return label;
}
