/* NOLINTBEGIN(misc-no-recursion): as deep as the treap, which is logarithmic */
#include "actions/track/intervals.h"

#include <stddef.h>

#include "actions/random.h"

static uint64_t priority(const struct interval *node)
{
	return random_mix((uintptr_t)node);
}

/* On which side of @root @node belongs. Equal starts go by the nodes' own addresses. */
static size_t side_of(const struct interval *node, const struct interval *root)
{
	return node->start != root->start ? node->start > root->start
					  : (uintptr_t)node > (uintptr_t)root;
}

static struct interval *update(struct interval *node)
{
	node->highest_end = node->end;
	for (size_t side = 0; side < 2; side++) {
		if (node->children[side] && node->children[side]->highest_end > node->highest_end)
			node->highest_end = node->children[side]->highest_end;
	}
	return node;
}

struct interval *intervals_insert(struct interval *root, struct interval *node)
{
	struct interval *child;
	size_t side;

	if (!root) {
		node->children[0] = node->children[1] = NULL;
		return update(node);
	}
	side = side_of(node, root);
	child = root->children[side] = intervals_insert(root->children[side], node);
	if (priority(child) <= priority(root))
		return update(root);
	root->children[side] = child->children[!side];
	child->children[!side] = update(root);
	return update(child);
}

static struct interval *join(struct interval *low, struct interval *high)
{
	if (!low || !high)
		return low ? low : high;
	if (priority(low) > priority(high)) {
		low->children[1] = join(low->children[1], high);
		return update(low);
	}
	high->children[0] = join(low, high->children[0]);
	return update(high);
}

struct interval *intervals_remove(struct interval *root, const struct interval *node)
{
	if (!root)
		return NULL;
	if (root == node)
		return join(root->children[0], root->children[1]);
	root->children[side_of(node, root)] =
		intervals_remove(root->children[side_of(node, root)], node);
	return update(root);
}

struct interval *intervals_find(struct interval *root, uintptr_t start, uintptr_t end,
				bool (*accepts)(const struct interval *node, const void *data),
				const void *data)
{
	struct interval *found;

	if (!root || root->highest_end <= start)
		return NULL;
	found = intervals_find(root->children[0], start, end, accepts, data);
	if (found || root->start >= end)
		return found;
	if (root->end > start && accepts(root, data))
		return root;
	return intervals_find(root->children[1], start, end, accepts, data);
}
/* NOLINTEND(misc-no-recursion) */
