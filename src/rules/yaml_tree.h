/* A YAML document as a flat tree. libyaml's own loader has no limits, and hides tags. */
#ifndef LFI_RULES_YAML_TREE_H
#define LFI_RULES_YAML_TREE_H

#include "rules/load.h"

#define YAML_MAX_DEPTH 16
#define YAML_MAX_ANCHORS 256

enum node_kind {
	NODE_TEXT,
	NODE_LIST,
	NODE_MAP, /* its children are key, value, key, value */
	NODE_ALIAS,
};

/* Its children follow it, and its next sibling is at node + size. */
struct node {
	char *text; /* of a NODE_TEXT; "" for null */
	enum node_kind kind;
	uint32_t line;
	uint32_t size;
	uint32_t target; /* of a NODE_ALIAS: the index of a node that ends before it */
};

struct tree {
	struct node *nodes;
	uint32_t count;
};

/* Returns false after reporting an error. Free @tree in either case. */
bool tree_parse(struct load *load, const char *text, struct tree *tree);
void tree_free(struct tree *tree);

#endif
