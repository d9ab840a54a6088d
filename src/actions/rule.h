/* A rule, whichever way it was spelled. It does not change once the config is loaded. */
#ifndef LFI_ACTIONS_RULE_H
#define LFI_ACTIONS_RULE_H

#include <stdbool.h>
#include <stdint.h>

#include "ops/ops.h"
#include "results/layout.h"

#define MAX_RULES 4096
#define MAX_ADDRESS_RULES 32
#define SEEDED_OFFSET UINT64_MAX

enum via {
	VIA_CALL,
	VIA_COMPLETION,
};

/* Both ends are included. */
struct range {
	uint64_t first;
	uint64_t last;
};

/* The per-call filters and the triggers that a rule has. */
enum rule_condition {
	IF_SIZE = 1 << 0,
	IF_TAG = 1 << 1,
	IF_PEER = 1 << 2,
	IF_WHEN = 1 << 3,
	IF_PROBABILITY = 1 << 4,
	IF_TIMES = 1 << 5,
	IF_AFTER = 1 << 6,
	IF_FOR = 1 << 7,
	IF_ARMED = 1 << 8,
	IF_MESSAGE = 1 << 9, /* per=message */
	IF_ADDRESS = 1 << 10,
	BY_FILTER = IF_SIZE | IF_TAG | IF_PEER | IF_ADDRESS,
	BY_CLOCK = IF_AFTER | IF_FOR,
	BY_NUMBER = IF_WHEN | IF_PROBABILITY | IF_TIMES,
};

/* The names and globs that a rule asks for, such as its programs: private to src/rules/. */
struct selectors;

struct rule {
	uint32_t index; /* in the config */
	char *name;
	char *place; /* FILE:LINE */
	char *keys;  /* for people: "ops=send action=delay time=1ms", cut short if long */
	struct selectors *selectors;
	/* Less the ops that lack a filtered field, and those that an action cannot work on. */
	struct op_mask ops;
	uint32_t actions; /* BIT(number of the action); see list.h */

	uint32_t conditions; /* enum rule_condition; a member without its bit holds its default */
	struct range size;   /* default: all */
	struct range peer;   /* default: all */
	uint64_t tag;	     /* matches if (tag of the call & tag_mask) == tag */
	uint64_t tag_mask;   /* default: 0 */
	struct range when;   /* default: 1 to UINT64_MAX */
	uint64_t when_step;  /* default: 1 */
	double probability;  /* default: 1 */
	uint64_t seed;	     /* default: 1 */
	uint64_t times;	     /* default: UINT64_MAX */
	uint64_t after_ns;   /* default: 0 */
	uint64_t for_ns;     /* default: UINT64_MAX */
	bool armed;	     /* at start; default: true */

	uint32_t address_bit; /* its own among the rules with address=; see struct peer */

	char *log_path;	      /* with %p, %r, %h and %% still in it; NULL for stderr */
	struct tuning tuning; /* at start; the rule's chunk has the present values */
	uint64_t offset;      /* of the byte to corrupt; default: SEEDED_OFFSET */
	int32_t signal;	      /* default: SIGKILL */
	uint32_t checks;      /* BIT(enum check); default: all */
	bool demands;
	bool reorders;
	bool has_thread; /* default: true */
	int32_t error;	 /* positive; default: FI_EIO */
	enum via via;
	bool by_peer;
	bool by_site;
	bool completes; /* default: true */
	char *plugin;	/* absolute and free of links; NULL for none */
};

static inline bool rule_is_per_message(const struct rule *rule)
{
	return rule->conditions & IF_MESSAGE;
}

static inline bool rule_names_memory(const struct rule *rule)
{
	for (enum op op = FIRST_MEMORY_OP; op < OP_COUNT; op++) {
		if (op_mask_has(&rule->ops, op))
			return true;
	}
	return false;
}

static inline bool rule_names_only_memory(const struct rule *rule)
{
	for (enum op op = 0; op < FIRST_MEMORY_OP; op++) {
		if (op_mask_has(&rule->ops, op))
			return false;
	}
	return rule_names_memory(rule);
}

#endif
