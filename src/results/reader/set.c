/* An AA tree: a left child is always a level lower, and a right grandchild too. */
#include "results/reader/set.h"

#include <string.h>

#include "base/heap.h"

/* A path passes each level at most twice. */
#define MAX_DEPTH 128

struct set {
	struct set *left, *right;
	int level;
	max_align_t item[];
};

void *set_find(struct set *set, const void *key, compare_fn *compare)
{
	while (set) {
		const int order = compare(key, set->item);

		if (!order)
			return set->item;
		set = order < 0 ? set->left : set->right;
	}
	return NULL;
}

static struct set *lift_left(struct set *set)
{
	struct set *top = set->left;

	set->left = top->right;
	top->right = set;
	return top;
}

static struct set *balance(struct set *set)
{
	struct set *top;

	if (set->left && set->left->level == set->level)
		set = lift_left(set);
	top = set->right;
	if (!top || !top->right || top->right->level != set->level)
		return set;
	set->right = top->left;
	top->left = set;
	top->level++;
	return top;
}

void *set_add(struct set **set, const void *item, size_t size, compare_fn *compare)
{
	struct set *added = heap_allocate(1, sizeof(*added) + size), **path[MAX_DEPTH];
	size_t depth = 0;

	if (!added)
		return NULL;
	while (*set) {
		path[depth++] = set;
		set = compare(item, (*set)->item) < 0 ? &(*set)->left : &(*set)->right;
	}
	*set = added;
	while (depth--)
		*path[depth] = balance(*path[depth]);
	return memcpy(added->item, item, size);
}

void set_free(struct set *set)
{
	for (struct set *rest; set; set = rest) {
		while (set->left)
			set = lift_left(set);
		rest = set->right;
		heap_free(set);
	}
}
