/* A set of address ranges that may overlap: a treap whose nodes the caller owns. No locking. */
#ifndef LFI_ACTIONS_TRACK_INTERVALS_H
#define LFI_ACTIONS_TRACK_INTERVALS_H

#include <stdbool.h>
#include <stdint.h>

struct interval {
	uintptr_t start, end;  /* the end is not included */
	uintptr_t highest_end; /* in this subtree */
	struct interval *children[2];
};

/* Both return the new root. */
struct interval *intervals_insert(struct interval *root, struct interval *node);
struct interval *intervals_remove(struct interval *root, const struct interval *node);

/* The lowest that overlaps @start to @end and that @accepts, or NULL. */
struct interval *intervals_find(struct interval *root, uintptr_t start, uintptr_t end,
				bool (*accepts)(const struct interval *node, const void *data),
				const void *data);

#endif
