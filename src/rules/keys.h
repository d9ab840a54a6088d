/* The key table: everything that a rule can say, whichever way it is spelled. */
#ifndef LFI_RULES_KEYS_H
#define LFI_RULES_KEYS_H

#include "rules/assign.h"

/* An action names the keys that are its own options; all others go with any rule. */
struct key {
	char name[16];
	key_parser *parse;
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
