#include "../unit.h"

#include "actions/track/intervals.h"
#include "base/macros.h"
#include "base/random.h"

#define NODES 300
#define STEPS 20000

static struct interval nodes[NODES];
static bool is_member[NODES];

static uint64_t below(uint64_t limit)
{
	static uint64_t draws;

	return random_mix(++draws) % limit;
}

static bool is_multiple(const struct interval *node, const void *divisor)
{
	return (uint64_t)(node - nodes) % *(const uint64_t *)divisor == 0;
}

static const struct interval *search_all(uintptr_t start, uintptr_t end, uint64_t divisor)
{
	const struct interval *lowest = NULL;

	for (size_t i = 0; i < NODES; i += divisor) {
		if (is_member[i] && nodes[i].start < end && start < nodes[i].end &&
		    (!lowest || nodes[i].start < lowest->start))
			lowest = &nodes[i];
	}
	return lowest;
}

static void compare_with_model(uint64_t space)
{
	struct interval *root = NULL;
	size_t hits = 0;

	for (size_t i = 0; i < NODES; i++)
		is_member[i] = false;
	for (size_t step = 0; step < STEPS; step++) {
		const size_t i = below(NODES);
		const uint64_t start = below(2 * space), end = start + 1 + below(8);
		const uint64_t divisor = 1 + below(4);

		/* Also of nodes that are not in the set, as in the child of a fork. */
		root = intervals_remove(root, &nodes[i]);
		is_member[i] = !is_member[i];
		if (is_member[i]) {
			nodes[i].start = below(space);
			nodes[i].end = nodes[i].start + 1 + below(below(20) ? 4 : space / 4);
			root = intervals_insert(root, &nodes[i]);
		}
		assert_ptr_equal(intervals_find(root, start, end, is_multiple, &divisor),
				 search_all(start, end, divisor));
		hits += search_all(start, end, divisor) != NULL;
	}
	assert_in_range(hits, STEPS / 10, STEPS - STEPS / 10);
}

static void sparse_ranges_are_found_as_by_a_full_search(void **state)
{
	(void)state;
	compare_with_model(2000);
}

static void ranges_with_equal_starts_are_found_as_by_a_full_search(void **state)
{
	(void)state;
	compare_with_model(20);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sparse_ranges_are_found_as_by_a_full_search),
		cmocka_unit_test(ranges_with_equal_starts_are_found_as_by_a_full_search),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
