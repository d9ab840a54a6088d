/* What an action is. It knows nothing of ops tables or parsers, and sees one call at a time. */
#ifndef LFI_ACTIONS_ACTION_H
#define LFI_ACTIONS_ACTION_H

#include "actions/rule.h"
#include "ops/call.h"
#include "results/event.h"
#include "results/layout.h"

/* What an action needs of the rest of the library, for the ops that its rule selects. */
enum need {
	NEED_SHIMS = 1 << 0,
	NEED_HOOKS = 1 << 1,	   /* the consumers see the call */
	NEED_HIDING = 1 << 2,	   /* later rules do not see it */
	NEED_FAULT = 1 << 3,	   /* it changes what the program sees, so some calls are spared */
	NEED_STALLING = 1 << 4,	   /* it sleeps, for a time that runs from the call's start */
	NEED_FOLLOWING = 1 << 5,   /* posts enter the pending table */
	NEED_ALTERING = 1 << 6,	   /* it sets call->fault */
	NEED_WITHHOLDING = 1 << 7, /* it may keep a post from the provider */
	NEED_PEER_NAMES = 1 << 8,
	NEED_ASKED_NAMES = 1 << 9, /* the provider may be asked for those */
	NEED_UNMAPS = 1 << 10,	   /* the `mem` ops tell it which pages go */
	NEED_TURN = 1 << 11,	   /* it has a before() or an after(); the list adds this one */
	NEED_COUNTERS =
		1 << 12,       /* the pending table's watcher hears what the program reads there */
	NEED_TIME = 1 << 13,   /* it heeds tuning.time_ns */
	NEED_LINK = 1 << 14,   /* it keeps transmits, as the rest of its tuning says */
	NEED_COPIES = 1 << 15, /* it sends copies of payloads */
	NEED_CHECKS = 1 << 16, /* the program's calls are validated before any rule sees them */
	NEED_RING = 1 << 17,   /* it keeps the call in the result file */
};

struct needs {
	uint32_t flags;	       /* enum need */
	uint32_t observations; /* enum observation */
};

/* A rule that applies to this process, with its state here. */
struct live_rule {
	const struct rule *rule;
	struct rule_chunk *state; /* NULL until there is a result file */
	struct needs needs;
	/* The rule's gate: what a shim needs to pass it by. See trigger.h. */
	uint32_t gate_checks;
	uint64_t size_first, size_span, peer_first, peer_span, tag, tag_mask;
	uint64_t shut_until_ticks; /* until then the window is known to be shut; see arch_ticks() */

	uint64_t armed_ns;	    /* monotonic clock, for the window of an armed=no rule */
	uint64_t next_chance;	    /* the next ordinal that `probability` lets fire */
	uint64_t recalled;	    /* quiet tickets that were taken back, and are issued next */
	struct tuning first_tuning; /* for the next result file */
	uint32_t switches_seen;	    /* rule_chunk.switched, when armed_ns was set */
	bool starts_disarmed;
	bool wants_origin;

	/* Each belongs to one action, which makes it when it is first needed. */
	struct log_sink *sink;
	struct delays_chunk *delays;
	struct link *link;
};

enum verdict {
	VERDICT_PASS,	/* go on to the provider */
	VERDICT_ANSWER, /* skip the provider and return call->result */
	VERDICT_IGNORE, /* go on to the provider, past the later rules */
};

/* Any member but the name and needs() may be NULL. */
struct action {
	const char *name;
	const char *alias;
	const char *options;	     /* the keys that it takes, each between spaces */
	const char *required_option; /* one of those */
	struct needs (*needs)(const struct rule *rule);
	/* Whether it can act on @op, with this rule's options. NULL: on any. */
	bool (*works_on)(const struct rule *rule, enum op op);
	/* It takes any ops, but does nothing unless one of them is such an op. */
	bool (*needs_one_of)(enum op op);
	/* Ops that it cannot do without, which a rule that only observes therefore gets. */
	bool (*also_selects)(enum op op);
	/* Whether observe() has anything to do for @op. NULL: for any. */
	bool (*observes)(enum op op);

	/* These run only in a process where some rule has the action. */
	void (*start)(void);
	void (*prepare)(const struct rule *rule); /* after that, for each of those rules */
	void (*publish)(void);			  /* for each new result file, on the spare stack */
	void (*finish)(void);			  /* at exit, which may be in a signal handler */
	void (*object_closed)(struct object *object); /* under the objects' lock */
	/* Around the program's fi_close(), where the provider may be called. */
	void (*before_close)(const struct object *object);
	void (*after_close)(void);

	/* These run on the program's threads, several at once: the rule's turn, when it fires. */
	enum verdict (*before)(struct live_rule *rule, struct call *call);
	void (*after)(struct live_rule *rule, struct call *call);
	/* Once for a finished call with OBSERVE_END, however many rules have asked. */
	void (*observe)(struct call *call);
	/* The same, just before the provider gets a call that may block. */
	void (*before_blocking)(struct call *call);
};

/* The report warns of these. */
static inline void rule_note_miss(struct live_rule *live, enum miss miss)
{
	RELAXED_ADD(&live->state->misses[miss], 1);
}

/* For a rule that would settle how the call ends: whether an earlier one has. */
static inline bool rule_is_overruled(struct live_rule *live, const struct call *call)
{
	const bool is_settled = call->answered_by || fault_decides_outcome(call->fault);

	if (is_settled && !call->is_firing_again)
		rule_note_miss(live, MISS_OVERRULED);
	return is_settled;
}

/* The call's marks, with those that follow from its op. */
static inline uint16_t call_marks(const struct call *call)
{
	return call->marks | (op_infos[call->op].traits & OP_INFALLIBLE ? MARK_PLAIN_RESULT : 0) |
	       (op_infos[call->op].traits & OP_SETS_ERRNO ? MARK_SYSTEM_CALL : 0);
}

#endif
