/* The list of actions. An action knows nothing of ops tables or parsers. */
#ifndef LFI_ACTIONS_ACTION_H
#define LFI_ACTIONS_ACTION_H

#include "actions/rule.h"

struct call;
struct live_rule;

enum verdict {
	VERDICT_PASS,	/* go on to the provider */
	VERDICT_ANSWER, /* skip the provider and return call->result */
	VERDICT_IGNORE, /* go on to the provider, past the later rules */
};

struct action {
	const char *name;
	const char *alias; /* or NULL */
	bool is_fault;	   /* it changes what the program sees */
	/* Whether it can act on @op, with this rule's options. NULL: on any. */
	bool (*works_on)(const struct rule *rule, enum op op);
	/* It takes any ops, but does nothing unless one of them is such an op. NULL: any will do.
	 */
	bool (*needs_one_of)(enum op op);
	/* These run on the program's threads, several at once. Either may be NULL. */
	enum verdict (*before)(struct live_rule *rule, struct call *call);
	void (*after)(struct live_rule *rule, struct call *call);
};

extern const struct action *const actions[ACTION_ID_COUNT];
extern const struct action count_action, delay_action, fail_action, drop_action, record_action,
	track_action;

/* enum observation */
uint32_t rule_observations(const struct rule *rule);

bool rule_is_fault(const struct rule *rule);

/* Such a rule needs lfi to stand between the program and its completion queues. */
static inline bool rule_alters_completions(const struct rule *rule)
{
	return rule->via == VIA_COMPLETION || rule_has(rule, ACTION_DROP);
}

/* Under such a rule, the provider may never see a post. */
static inline bool rule_takes_posts_away(const struct rule *rule)
{
	return rule_has(rule, ACTION_FAIL) || rule_has(rule, ACTION_DROP);
}

/* Such a rule needs no ticket: what it matched follows from the counts. */
static inline bool rule_only_observes(const struct rule *rule)
{
	const uint32_t observing = BIT(ACTION_COUNT) | BIT(ACTION_RECORD) | BIT(ACTION_TRACK);

	return (rule->actions & observing) && !(rule->actions & ~(observing | BIT(ACTION_HOOK))) &&
	       !rule->conditions;
}

/* Such a rule is settled when the masks are compiled, and has nothing to do at a call. */
static inline bool rule_is_static(const struct rule *rule)
{
	return !rule->conditions && !(rule->actions & ~(BIT(ACTION_IGNORE) | BIT(ACTION_HOOK)));
}

#endif
