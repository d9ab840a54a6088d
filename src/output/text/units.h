/* Numbers for people, the same in every locale. */
#ifndef LFI_OUTPUT_TEXT_UNITS_H
#define LFI_OUTPUT_TEXT_UNITS_H

#include <stdint.h>

/* Returned by value, so that `.text` can be an argument. */
struct label {
	char text[48];
};

/* "1234" */
struct label as_plain(uint64_t value);
/* "0x2a" */
struct label as_hex(uint64_t value);
/* "1,234"; exact below ten million, and as_rough_count() from there. */
struct label as_count(uint64_t value);
/* "1,234", "12.3k", "123M" */
struct label as_rough_count(uint64_t value);
/* "100 B", "1.5 KiB", "64 MiB" */
struct label as_bytes(uint64_t bytes);
/* "1.5 MiB/s" */
struct label as_byte_rate(uint64_t bytes);
/* "100 Mbit", a second */
struct label as_bit_rate(uint64_t bits);
/* "12 ms", "1.5 s", "3.2 min" */
struct label as_duration(uint64_t ns);
/* "37%" for 0.37, and "<1%" for what would round to none. */
struct label as_share(double share);

/* What makes "process" or "rule" plural, after @count. */
static inline const char *plural(uint64_t count, const char *ending)
{
	return count == 1 ? "" : ending;
}

#endif
