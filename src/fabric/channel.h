/* A channel is a provider and an endpoint type: all that a rule's selectors see of an object. */
#ifndef LFI_FABRIC_CHANNEL_H
#define LFI_FABRIC_CHANNEL_H

#include "actions/call.h"
#include "fabric/kind.h"
#include "rules/match.h"

/* What happens to one op on one channel. */
struct plan {
	struct live_rule **rules; /* those that need a ticket, in file order */
	uint32_t rule_count;
	bool counts; /* some rule counts every call */
};

struct channel {
	struct provider *provider;
	enum endpoint_type type;
	int32_t index; /* in the result file; -1 until it is used */
	struct selection selection;
	/* Whether an op of a region, a group or a set is selected. */
	bool selects_small_objects;
	struct op_mask *rule_ops; /* by rule */
	struct objects_chunk *tallies[KIND_COUNT];
	struct plan plans[OP_COUNT];
};

struct provider {
	struct provider *next;
	bool selected; /* some op is, for some endpoint type */
	struct channel channels[ENDPOINT_TYPE_COUNT];
	char name[];
};

/* Compiles the rules for a provider, the first time. NULL without memory. It makes no file. */
struct provider *provider_find(const char *name);

/* Gives @channel its place in the result file. False if it cannot have one. */
bool channel_use(struct channel *channel);

/* NULL without memory. */
struct objects_chunk *channel_tally(struct channel *channel, enum kind kind);

/* After a fork, the channels in use go into the new file under their old numbers. */
void channels_publish_again(void);

#endif
