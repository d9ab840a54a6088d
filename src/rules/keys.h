/* The key table: everything that a rule can say, whichever way it is spelled. */
#ifndef LFI_RULES_KEYS_H
#define LFI_RULES_KEYS_H

#include "rules/load.h"

/*
 * Stores @value, which is not empty, in @rule. Returns NULL or what is wrong with the value.
 * A parser that can say more, such as the nearest name, reports by itself and returns NULL.
 */
typedef const char *key_parser(struct load *load, struct rule *rule, struct span value);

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

/* NULL, or why @path would not name the file that its author has in mind. */
const char *check_path(struct span path);

/* The parsers in selector_keys.c. */
key_parser parse_program_key, parse_provider_key, parse_endpoint_key, parse_ops_key;
key_parser parse_rank_key, parse_host_key, parse_domain_key, parse_cmdline_key, parse_env_key;

/* In plugin_key.c. */
key_parser parse_plugin_key;

#endif
