/* The rules and the consumers, compiled for each op of each channel. */
#ifndef LFI_INTERCEPT_PLANS_H
#define LFI_INTERCEPT_PLANS_H

#include "actions/action.h"
#include "objects/object.h"

/* A list that only grows. */
struct rule_list {
	struct live_rule **rules;
	uint32_t count;
};

/* What happens to one op on one channel. */
struct plan {
	struct rule_list gates; /* the rules that need a ticket, in file order */
	uint32_t observations;	/* enum observation: what some rule asks of every call */
	uint32_t of_use;	/* the observations that can find anything in this op */
	bool follows;		/* posts enter the pending table */
	bool is_tracked;	/* every one, with OBSERVE_PENDING */
	bool is_recorded;	/* every call */
	bool upsets_order;	/* a rule may lose the message, or let it overtake */
	bool stalls;		/* a rule may delay the call, so its start is noted */
	bool unbatches;		/* FI_MORE may have to be cleared */
	bool always_acts;	/* some rule has its turn at every call */
	bool is_plain;		/* it needs no struct call: it follows no post, and only counts */
	uint32_t checks;	/* BIT(enum check), of the rules that select it */
	void *inner_shim; /* on a validated channel: the fast shim behind the checks, if any */
	uint32_t hooks;	  /* the consumers that may see a call */
	uint32_t certain_hooks; /* of those, the ones that see every call */
	void *first_hook;
	void *first_user;
};

struct channel_plans {
	struct channel channel; /* first, so that one converts to the other */
	struct provider *provider;
	struct op_mask shimmed;
	struct rule_list withholders; /* the rules that may keep a post from the provider */
	uint32_t consumers;	      /* those whose lifecycle hooks run here */
	/* Whether an op of a region, a group or a set is selected. */
	bool selects_small_objects;
	struct op_mask *rule_ops; /* by rule */
	struct objects_chunk *tallies[KIND_COUNT];
	struct plan of[OP_COUNT];
};

/* The rules and the consumers of one moment, compiled for a provider. */
struct provider {
	struct provider *next;
	const char *domain; /* "" for a fabric, and wherever no rule has a domain selector */
	uint32_t consumer_count;
	uint32_t needs;	    /* enum need, of the rules that select some op */
	bool picks_domains; /* some rule that takes the provider has a domain selector */
	bool has_rules;	    /* some rule matches, for some endpoint type */
	bool selected;	    /* some rule or consumer does */
	struct channel_plans channels[ENDPOINT_TYPE_COUNT];
	char name[];
};

static ALWAYS_INLINE struct channel_plans *plans_of(const struct object *object)
{
	return (struct channel_plans *)object->channel;
}

/* Compiles the provider, the first time. NULL without memory. It makes no file. */
struct provider *provider_find(const char *name);

/* The channel of what is opened under @parent from an fi_info with @type and @domain, which may be
 * NULL. */
struct channel_plans *plans_under(struct channel_plans *parent, enum endpoint_type type,
				  const char *domain);

/* Whether @plan gives @rule tickets. */
bool plan_has(const struct plan *plan, const struct live_rule *rule);

#endif
