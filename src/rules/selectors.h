/* The selectors that are settled once per process or object, and the lists they are made of. */
#ifndef LFI_RULES_SELECTORS_H
#define LFI_RULES_SELECTORS_H

#include "base/value.h"
#include "rules/config_data.h"

enum selector {
	SELECTOR_PROGRAM,
	SELECTOR_PROVIDER,
	SELECTOR_ENDPOINT,
	SELECTOR_RANK,
	SELECTOR_HOST,
	SELECTOR_DOMAIN,
	SELECTOR_ADDRESS, /* a filter, but settled once per peer */
	SELECTOR_CMDLINE,
	SELECTOR_ENV,
	SELECTOR_COUNT
};

struct selectors {
	/* Checked, and without blanks around items; NULL takes anything. */
	char *text[SELECTOR_COUNT];
	uint32_t line; /* of the rule */
};

struct list_item {
	struct span text;
	bool is_excluded;
};

/* Takes the next item of a comma list from @rest, which starts as the whole list. */
bool list_next(struct span *rest, struct list_item *item);

/* Whether @subject has an including item, or the list has none, and it has no excluding one. */
bool selector_takes(const struct rule *rule, enum selector selector, struct span subject);

struct identity {
	const char *program;
	const char *host;
	const char *cmdline; /* the arguments, joined by spaces */
	int32_t rank;	     /* -1 for none */
};

/* These return NULL for a match, or else the name of the first selector that does not. */
const char *rule_rejects_process(const struct rule *rule, const struct identity *identity);
/* "" stands for no provider, which only `*` and lists of exclusions match. */
const char *rule_rejects_provider(const struct rule *rule, const char *provider);
/* Likewise for no domain, and for ENDPOINT_NONE. */
const char *rule_rejects_domain(const struct rule *rule, const char *domain);
const char *rule_rejects_endpoint(const struct rule *rule, enum endpoint_type type);

/* The address_bit of each rule of @config that takes a peer with this address. */
uint32_t rules_taking_address(const struct config *config, const char *address);

/* What the rule asks of the selector so named, such as "tcp,!rxm"; NULL if it takes anything. */
const char *rule_selector_text(const struct rule *rule, const char *name);

/* Without the optional "ofi_". */
struct span layer_name(struct span layer);

/* ENDPOINT_NONE for an unknown name. */
enum endpoint_type endpoint_type_named(struct span name);

#endif
