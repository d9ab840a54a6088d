/*
 * A channel is a provider, an endpoint type and, if a rule asks for one, a domain's name: all that
 * a rule's selectors see of an object. This is what the rules need of the objects on one.
 */
#ifndef LFI_OBJECTS_CHANNEL_H
#define LFI_OBJECTS_CHANNEL_H

#include "ops/ops.h"

struct channel {
	const char *provider;
	enum endpoint_type type;
	int32_t index; /* in the result file; -1 until it is used */

	uint32_t followed_traits; /* of the posts that enter the pending table */
	uint32_t altered_traits;  /* of the posts whose completions a rule may alter */
	uint32_t checks;	  /* BIT(enum check), of all `validate` rules */
	bool fails_completions;	  /* a rule may decide how a post ends */
	bool shows_all_messages;  /* see RECORDED_WHOLE */

	/* These hold if they do for any endpoint type of the provider. */
	bool follows_posts;
	bool is_linked; /* a link may keep transmits, so every call must take turns with it */
	bool is_validated;
	bool watches_counters;
	bool names_peers;
	bool asks_for_names; /* of the provider, where the program's calls do not show them */
};

#endif
