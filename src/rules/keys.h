/* The key table: everything that a rule can say, whichever way it is spelled. */
#ifndef LFI_RULES_KEYS_H
#define LFI_RULES_KEYS_H

#include "rules/assign.h"

struct key {
	char name[16];
	key_parser *parse;
	uint32_t actions;   /* BIT() of those that take it; 0 for a key of every rule */
	uint32_t needed_by; /* BIT() of the actions that cannot do without it */
	uint32_t condition; /* enum rule_condition */
	bool is_list;
	uint64_t fields;  /* BIT(enum field): ops without them are passed over */
	const char *help; /* the hint for a bad value */
};

extern const struct key keys[];
extern const size_t key_count;

/* NULL for an unknown name. */
const struct key *key_named(struct span name);

#endif
