/* What the reader has in place of tsearch() and qsort(), with malloc() and without. */
#include <stdlib.h>

#include "../unit.h"
#include "base/heap.h"
#include "results/reader/array.h"
#include "results/reader/set.h"

#define ITEMS 100000

struct item {
	size_t key, place;
};

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(((const struct item *)a)->key, ((const struct item *)b)->key);
}

static void test_a_set_stays_shallow_in_any_order_and_finds_each_item(void **state)
{
	static const size_t strides[] = { 1, ITEMS - 1, 7919 };

	(void)state;
	for (size_t order = 0; order < ARRAY_SIZE(strides); order++) {
		struct set *set = NULL;

		for (size_t i = 0; i < ITEMS; i++) {
			const struct item item = { i * strides[order] % ITEMS, i };

			assert_null(set_find(set, &item, compare_keys));
			assert_non_null(set_add(&set, &item, sizeof(item), compare_keys));
		}
		for (size_t i = 0; i < ITEMS; i++) {
			const struct item key = { i * strides[order] % ITEMS, 0 };
			const struct item *found = set_find(set, &key, compare_keys);

			assert_int_equal(found->place, i);
		}
		set_free(set);
	}
}

static void test_sorting_keeps_the_order_of_equal_items(void **state)
{
	(void)state;
	for (size_t wanted = 0; wanted < ITEMS; wanted += 1 + wanted / 2) {
		struct item *items = NULL;
		size_t count = 0;

		for (size_t i = 0; i < wanted; i++)
			*ARRAY_APPEND(items, count) = (struct item){ i * 7919 % 13, i };
		array_sort(items, count, sizeof(*items), compare_keys);
		for (size_t i = 1; i < count; i++)
			assert_true(items[i - 1].key * ITEMS + items[i - 1].place <
				    items[i].key * ITEMS + items[i].place);
		heap_free(items);
	}
}

static void test_both_work_without_malloc(void **state)
{
	heap_avoid_malloc();
	test_a_set_stays_shallow_in_any_order_and_finds_each_item(state);
	test_sorting_keeps_the_order_of_equal_items(state);
	assert_null(heap_allocate(SIZE_MAX / 2, 3));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_set_stays_shallow_in_any_order_and_finds_each_item),
		cmocka_unit_test(test_sorting_keeps_the_order_of_equal_items),
		cmocka_unit_test(test_both_work_without_malloc),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
