/* A preprocessor loop over the parameters or the arguments of a row of the op table. */
#ifndef LFI_TESTS_MOCK_ARGUMENTS_H
#define LFI_TESTS_MOCK_ARGUMENTS_H

#include "ops/rows.h"

#define MAX_ARGUMENTS 16

/* Expands macro(item) for each item of the parenthesised @list. */
#define MAP(macro, list) MAP_ITEMS(macro, UNWRAP list)
#define MAP_ITEMS(macro, ...) PASTE(MAP_, COUNT_ITEMS(__VA_ARGS__))(macro, __VA_ARGS__)
#define COUNT_ITEMS(...) \
	AFTER_SIXTEEN(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define AFTER_SIXTEEN(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, item, ...) item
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

#endif
