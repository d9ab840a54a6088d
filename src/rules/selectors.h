/* The selectors that are settled once per process or object, and the lists they are made of. */
#ifndef LFI_RULES_SELECTORS_H
#define LFI_RULES_SELECTORS_H

#include "base/value.h"
#include "rules/config.h"

enum selector {
	SELECTOR_PROGRAM,
	SELECTOR_PROVIDER,
	SELECTOR_ENDPOINT,
	SELECTOR_RANK,
	SELECTOR_HOST,
	SELECTOR_DOMAIN,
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

/* Without the optional "ofi_". */
struct span layer_name(struct span layer);

/* ENDPOINT_NONE for an unknown name. */
enum endpoint_type endpoint_type_named(struct span name);

#endif
