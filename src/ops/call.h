/* One call of an op, on its way from the program to the provider and back. */
#ifndef LFI_OPS_CALL_H
#define LFI_OPS_CALL_H

#include <string.h>

#include "ops/arguments.h"
#include "runtime/thread.h"

_Static_assert(OP_COUNT <= MAX_OPS, "a thread has counts for every op");

#define MAX_LINKS 4

struct corruption;
struct live_rule;
struct object;
struct pending_op;

/* What the rules want to become of a post once the call has returned. src/pending/ sees to it. */
struct completion_fault {
	int32_t error;		/* it fails with this; 0 if it does not */
	bool is_withheld;	/* the provider never gets it */
	bool never_completes;	/* and only fi_cancel() ends it */
	uint64_t *undelivered;	/* counts the failures that still wait for a message, or NULL */
	uint64_t hold_ns;	/* its completion is late by this much */
	uint64_t not_before_ns; /* and comes no sooner than this, by the monotonic clock */
	/* If its completion is to be held: told how long that really was. */
	void (*note_hold)(struct live_rule *rule, uint64_t ns);
	struct live_rule *held_by;
	uint64_t rules;	 /* gate_bit() of those that have fired on the post */
	bool has_failed; /* a multi-receive buffer has had its error */
};

/* Stands for a plan's gate. One past the 64th has none, and so meets receives only by message. */
static inline uint64_t gate_bit(uint32_t index)
{
	return index < 64 ? BIT(index) : 0;
}

/* Probes and deferred posts have no failure to imitate. */
#define SPARED_FLAGS (FI_TRIGGER | FI_PEEK | FI_CLAIM | FI_DISCARD)

/* Whether a rule has settled how the post ends. */
static inline bool fault_decides_outcome(const struct completion_fault *fault)
{
	return fault->error || fault->is_withheld;
}

/* What is done once for a call, however many rules ask for it. */
enum observation {
	OBSERVE_COUNT = 1 << 0,	  /* goes with each of the others */
	OBSERVE_DETAILS = 1 << 1, /* its start time and all its fields are noted */
	OBSERVE_PENDING =
		1 << 2, /* its start is noted, and the pending table's watcher hears of it */
	OBSERVE_WAITING = 1 << 3, /* its start is noted; the profiling shim can see to it */
	OBSERVE_SITE = 1 << 4,	  /* it is counted by its stack */
	OBSERVE_END = 1 << 5,	  /* shifted by an action's number: its observe() runs */
};

/* The fields that the data path asks for, which a call has at hand without a search. */
/* clang-format off */
#define HOT_FIELDS(X, ...)                                                                      \
	X(bytes, __VA_ARGS__) X(peer, __VA_ARGS__) X(tag, __VA_ARGS__) X(ignore, __VA_ARGS__)   \
	X(context, __VA_ARGS__) X(post_flags, __VA_ARGS__) X(flags, __VA_ARGS__)                \
	X(entries, __VA_ARGS__)
#define DECLARE_HOT_FIELD(field, ...) uint64_t field;
#define SET_HOT_FIELD(field, call, ...) (call)->hot.field = FIELD_VALUE(field, __VA_ARGS__);
/* clang-format on */

struct call {
	/* Every call has these. */
	enum op op;
	uint32_t marks;	       /* enum event_mark */
	uint32_t observations; /* enum observation */
	bool is_unsignalled;   /* a post that asked for no completion */
	struct object *object; /* NULL if lfi does not track it; gone once fi_close() has run */
	struct thread *thread;
	struct {
		HOT_FIELDS(DECLARE_HOT_FIELD, )
	} hot;
	int64_t result;
	uint64_t started_ns;	    /* wall clock; 0 until something needs it */
	struct pending_op *pending; /* of a post that is followed */
	uint64_t numbered;	    /* gate_bit() of the rules that are done with it */
	uint64_t sequence;	    /* tells whether that record is still the post's */

	/* In the order of the op's fields. The composed shim sets them only for OBSERVE_DETAILS. */
	uint64_t values[OP_MAX_FIELDS];

	/* The composed shim leaves the rest out, since it calls no action's turn and no handler. */
	const void *caller; /* the return address */
	struct completion_fault *fault;
	uint32_t channel; /* in the result file */
	union arguments *arguments;
	void *function; /* the provider's */
	bool is_nested; /* a provider or a hook has made the call */
	uint32_t hooks; /* the consumers that it has still to pass */
	/* For a handler that stands before the hooks: makes a call of its own through them. */
	int64_t (*through_hooks)(const struct call *call, enum op op, struct object *object,
				 union arguments *arguments);
	uint64_t logged_to;   /* BIT(number of the sink) */
	bool is_firing_again; /* the rule at hand fired on this ordinal, and got -FI_EAGAIN */
	bool was_signalled;   /* a blocking read was ended by fi_cq_signal() */
	uint8_t link_count;
	struct live_rule *links[MAX_LINKS]; /* the rules that would keep the transmit */
	uint64_t linked_ns;		    /* monotonic clock, when the first of those fired */
	struct corruption *corruption;
	const struct live_rule *answered_by; /* the rule that stood in for the provider */
};

/* Both take the fields of the op's row, where its parameters are in scope. */
#define CALL_SET_HOT(call, ...) HOT_FIELDS(SET_HOT_FIELD, call, __VA_ARGS__)
#define CALL_SET_VALUES(call, ...)               \
	*(struct field_values *)(call)->values = \
		(struct field_values){ { FIELD_VALUES(__VA_ARGS__) } };

/* Lets call->values be assigned in place, where memcpy() would go through a copy on the stack. */
struct field_values {
	uint64_t all[OP_MAX_FIELDS];
};

/* Sets `hot` and `values` from the arguments. */
void call_describe(struct call *call);

/* 0 if the op has no such field. */
static ALWAYS_INLINE uint64_t call_field(const struct call *call, enum field wanted)
{
	const struct op_info *info = &op_infos[call->op];

#define RETURN_IF_WANTED(field, ...) \
	if (wanted == FIELD_##field) \
		return call->hot.field;
	HOT_FIELDS(RETURN_IF_WANTED, )
	if (!(info->field_set & BIT(wanted)))
		return 0;
	for (size_t i = 0;; i++) {
		if (info->fields[i] == wanted)
			return call->values[i];
	}
}

static ALWAYS_INLINE void call_note_start(struct call *call)
{
	if (!call->started_ns)
		call->started_ns = stopwatch_read(&call->thread->stopwatch);
}

static inline int64_t call_provider(const struct call *call)
{
	return arguments_pass(call->op, call->arguments, call->function);
}

#endif
