/* Reads words and numbers as people write them, whatever the locale. */
#ifndef LFI_BASE_VALUE_H
#define LFI_BASE_VALUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Part of a string: it need not end in NUL. */
struct span {
	const char *start;
	size_t length;
};

static inline struct span span_of(const char *string)
{
	return (struct span){ string, strlen(string) };
}

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static inline char lower_case(char c)
{
	return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* A letter, a digit, '_' or '-'. */
static inline bool is_name_character(char c)
{
	return (lower_case(c) >= 'a' && lower_case(c) <= 'z') || is_digit(c) || c == '_' ||
	       c == '-';
}

/* These four ignore the case of ASCII letters. */
bool span_is(struct span span, const char *word);
bool span_starts_with(struct span span, struct span prefix);
bool span_equals(struct span a, struct span b);
/* Removes @prefix, if @span starts with it. */
bool span_skip(struct span *span, const char *prefix);

bool span_has_any(struct span span, const char *characters);
struct span span_trim(struct span span);
/* Takes the text up to @separator from @rest. After the last piece, rest->start is NULL. */
struct span span_split(struct span *rest, const char *separator);

/* Each returns NULL, or else what is wrong with @text. */
typedef const char *number_parser(struct span text, uint64_t *value);
/* Decimal, or hexadecimal after 0x. */
const char *parse_number(struct span text, uint64_t *value);
/* Bytes: 64, 4k, 1.5MiB. */
const char *parse_size(struct span text, uint64_t *value);
/* Nanoseconds: 20us, 1.5s. */
const char *parse_duration(struct span text, uint64_t *value);
/* Bits a second: 10Gbit, which is decimal, or a size per second, 100MB/s. 0 is no limit. */
const char *parse_rate(struct span text, uint64_t *value);
/* N, N..M, N.. or ..M, with both ends included. */
const char *parse_range(struct span text, number_parser *parse, uint64_t *first, uint64_t *last);
/* 5% or 0.05. */
const char *parse_probability(struct span text, double *value);
const char *parse_switch(struct span text, bool *value);

#define LAST_PLAIN_SIGNAL 31

/* "ABRT" or "sigabrt". 0 if there is none of that name. */
int signal_named(struct span name);

#endif
