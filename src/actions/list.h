/* The list of actions, and what follows from it for a rule. */
#ifndef LFI_ACTIONS_LIST_H
#define LFI_ACTIONS_LIST_H

#include "actions/action.h"

/* A rule's actions run in this order. */
enum action_id {
	ACTION_COUNT,
	ACTION_LOG,
	ACTION_DELAY,
	ACTION_FAIL,
	ACTION_DROP,
	ACTION_CORRUPT,
	ACTION_LINK,
	ACTION_KILL,
	ACTION_RECORD,
	ACTION_TRACK,
	ACTION_PROFILE,
	ACTION_VALIDATE,
	ACTION_HOOK,
	ACTION_IGNORE,
	ACTION_ID_COUNT
};

/* Of a rule that names none. */
#define DEFAULT_ACTIONS BIT(ACTION_COUNT)

extern const struct action *const actions[ACTION_ID_COUNT];
/* By the bits of enum observation from OBSERVE_SITE up. */
extern const struct action *const observers[1 + ACTION_ID_COUNT];

/* Runs the statement with @action as each of those in the bit mask @set. */
#define for_each_action(action, set)                                                          \
	for (uint32_t left_ = (set); left_; left_ &= left_ - 1)                               \
		for (const struct action *(action) = actions[__builtin_ctz(left_)]; (action); \
		     (action) = NULL)

/* Of all its actions together. */
struct needs rule_needs(const struct rule *rule);

static inline bool rule_has_need(const struct rule *rule, uint32_t any_of)
{
	return rule_needs(rule).flags & any_of;
}

/* Such a rule needs no ticket: what it matched follows from the counts. */
bool rule_only_observes(const struct rule *rule);
/* Such a rule is settled when the masks are compiled, and has nothing to do at a call. */
bool rule_is_static(const struct rule *rule);

/* The observations that can find anything in a call of @op. */
uint32_t observations_of_use(enum op op);

/* The set of actions that take the key so named, and of those that cannot do without it. */
uint32_t actions_with_option(const char *name);
uint32_t actions_requiring_option(const char *name);

static ALWAYS_INLINE void actions_observe(struct call *call)
{
	for (uint32_t set = call->observations / OBSERVE_SITE; set; set &= set - 1)
		observers[__builtin_ctz(set)]->observe(call);
}

#endif
