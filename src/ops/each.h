/* Preprocessor loops over the parameters and the (field, value) pairs of a row of the op table. */
#ifndef LFI_OPS_EACH_H
#define LFI_OPS_EACH_H

#define UNWRAP(...) __VA_ARGS__
#define FIRST(first, ...) first
#define SECOND(...) SECOND_EXPANDED(__VA_ARGS__)
#define SECOND_EXPANDED(first, second, ...) second
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE_EXPANDED(a, b) a##b

#define COUNT_ARGUMENTS(...) \
	NINETEENTH(__VA_ARGS__, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define NINETEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, nth, ...) nth

/* Expands macro(item) for each item of the parenthesised @list. */
#define MAP(macro, list) MAP_ITEMS(macro, UNWRAP list)
#define MAP_ITEMS(macro, ...) PASTE(MAP_, COUNT_ARGUMENTS(__VA_ARGS__))(macro, __VA_ARGS__)
#define MAP_1(m, item) m(item)
#define MAP_2(m, item, ...) m(item) MAP_1(m, __VA_ARGS__)
#define MAP_3(m, item, ...) m(item) MAP_2(m, __VA_ARGS__)
#define MAP_4(m, item, ...) m(item) MAP_3(m, __VA_ARGS__)
#define MAP_5(m, item, ...) m(item) MAP_4(m, __VA_ARGS__)
#define MAP_6(m, item, ...) m(item) MAP_5(m, __VA_ARGS__)
#define MAP_7(m, item, ...) m(item) MAP_6(m, __VA_ARGS__)
#define MAP_8(m, item, ...) m(item) MAP_7(m, __VA_ARGS__)
#define MAP_9(m, item, ...) m(item) MAP_8(m, __VA_ARGS__)
#define MAP_10(m, item, ...) m(item) MAP_9(m, __VA_ARGS__)
#define MAP_11(m, item, ...) m(item) MAP_10(m, __VA_ARGS__)
#define MAP_12(m, item, ...) m(item) MAP_11(m, __VA_ARGS__)
#define MAP_13(m, item, ...) m(item) MAP_12(m, __VA_ARGS__)
#define MAP_14(m, item, ...) m(item) MAP_13(m, __VA_ARGS__)
#define MAP_15(m, item, ...) m(item) MAP_14(m, __VA_ARGS__)
#define MAP_16(m, item, ...) m(item) MAP_15(m, __VA_ARGS__)

/* Expands macro(extra, field, value) for each pair. */
#define EACH_FIELD(macro, extra, ...) \
	PASTE(EACH_, COUNT_ARGUMENTS(__VA_ARGS__))(macro, extra, __VA_ARGS__)
#define EACH_CALL(macro, ...) macro(__VA_ARGS__)
#define EACH_1(m, x, pair) EACH_CALL(m, x, UNWRAP pair)
#define EACH_2(m, x, pair, ...) EACH_1(m, x, pair) EACH_1(m, x, __VA_ARGS__)
#define EACH_3(m, x, pair, ...) EACH_1(m, x, pair) EACH_2(m, x, __VA_ARGS__)
#define EACH_4(m, x, pair, ...) EACH_1(m, x, pair) EACH_3(m, x, __VA_ARGS__)
#define EACH_5(m, x, pair, ...) EACH_1(m, x, pair) EACH_4(m, x, __VA_ARGS__)
#define EACH_6(m, x, pair, ...) EACH_1(m, x, pair) EACH_5(m, x, __VA_ARGS__)
#define EACH_7(m, x, pair, ...) EACH_1(m, x, pair) EACH_6(m, x, __VA_ARGS__)
#define EACH_8(m, x, pair, ...) EACH_1(m, x, pair) EACH_7(m, x, __VA_ARGS__)

/* A constant: BIT(enum field) for each field of the row. */
#define FIELD_SET(...) (0 EACH_FIELD(OR_FIELD_BIT, , __VA_ARGS__))
#define OR_FIELD_BIT(unused, field, value) | BIT(FIELD_##field)

/* The value of one field, or 0 if the row lacks it. No other value is evaluated. */
#define FIELD_VALUE(wanted, ...) (0 EACH_FIELD(OR_IF_WANTED, FIELD_##wanted, __VA_ARGS__))
#define OR_IF_WANTED(wanted, field, value) | (FIELD_##field == (wanted) ? (uint64_t)(value) : 0)

/* Every value in the row's order, as an initialiser list. */
#define FIELD_VALUES(...) EACH_FIELD(LIST_VALUE, , __VA_ARGS__)
#define LIST_VALUE(unused, field, value) (uint64_t)(value),

#endif
