/*
 * A channel is a provider, an endpoint type and, if a rule asks for one, a domain's name: all that
 * a rule's selectors see of an object.
 */
#ifndef LFI_FABRIC_CHANNEL_H
#define LFI_FABRIC_CHANNEL_H

#include "actions/trigger.h"
#include "fabric/kind.h"
#include "rules/match.h"

/* What happens to one op on one channel. */
struct plan {
	struct live_rule **rules; /* those that need a ticket, in file order */
	uint32_t rule_count;
	uint32_t observations;	/* enum observation: what some rule asks of every call */
	bool follows;		/* the completion of each post is looked out for */
	bool stalls;		/* a delay may, and is timed from the call's start */
	bool unbatches;		/* FI_MORE may have to be cleared */
	uint32_t hooks;		/* the consumers that may see a call */
	uint32_t certain_hooks; /* of those, the ones that see every call */
	struct gate gate;	/* of the first rule */
	void *first_hook;
	void *first_user;
	struct latencies_chunk *latencies; /* made at the first tracked post */
};

struct channel {
	struct provider *provider;
	enum endpoint_type type;
	int32_t index; /* in the result file; -1 until it is used */
	struct op_mask shimmed;
	uint32_t followed_traits; /* of the posts whose plans follow them */
	uint32_t altered_traits;  /* of the posts whose completions a rule may alter */
	bool fails_completions;
	struct plan takers; /* only its rules: those that may keep a post from the provider */
	uint32_t consumers; /* those whose lifecycle hooks run here */
	/* Whether an op of a region, a group or a set is selected. */
	bool selects_small_objects;
	struct op_mask *rule_ops; /* by rule */
	struct objects_chunk *tallies[KIND_COUNT];
	struct plan plans[OP_COUNT];
};

/* The rules and the consumers of one moment, compiled for a provider. */
struct provider {
	struct provider *next;
	const char *domain; /* "" for a fabric, and wherever no rule has a domain selector */
	uint32_t consumer_count;
	bool picks_domains; /* some rule that takes the provider has such a selector */
	bool has_rules;	    /* some rule matches, for some endpoint type */
	bool follows;	    /* some plan does */
	bool alters;	    /* some rule may alter a completion */
	bool names_peers;   /* some rule counts by peer, or tracks */
	bool counts_by_peer;
	bool selected; /* some rule or consumer does */
	struct channel channels[ENDPOINT_TYPE_COUNT];
	char name[];
};

/* Compiles the provider, the first time. NULL without memory. It makes no file. */
struct provider *provider_find(const char *name);

/* The channel of what is opened under @parent from an fi_info with @type and @domain, or NULL. */
struct channel *channel_under(struct channel *parent, enum endpoint_type type, const char *domain);

/* Points the channel's gates at their rules' states in the result file. */
void channel_set_gates(struct channel *channel);
/* In the child of a fork, once its rules have lost those: every call then goes the general way. */
void channels_leave_parent(void);

/* Whether @plan gives @rule tickets. */
bool plan_has(const struct plan *plan, const struct live_rule *rule);

#endif
