/* One call, as the actions see it. */
#ifndef LFI_ACTIONS_CALL_H
#define LFI_ACTIONS_CALL_H

#include <string.h>

#include "actions/rule.h"
#include "ops/each.h"
#include "results/event.h"
#include "results/layout.h"

struct thread;
struct log_sink;

/* A rule that applies to this process, with its state here. */
struct live_rule {
	const struct rule *rule;
	struct rule_chunk *state;
	struct log_sink *sink; /* opened at the first line */
	struct delays_chunk *delays;
	uint64_t armed_ns;	   /* monotonic clock, for the window of an armed=no rule */
	uint64_t shut_until_ticks; /* until then the window is known to be shut; see arch_ticks() */
	uint64_t next_chance;	   /* the next ordinal that `probability` lets fire */
	uint64_t recalled;	   /* quiet tickets that were taken back, and are issued next */
	uint32_t switches_seen;	   /* rule_chunk.switched, when armed_ns was set */
	bool starts_disarmed;
	bool wants_origin;
};

/* What becomes of a post after the call has returned. src/fabric/ carries it out. */
struct fate {
	enum {
		FATE_NORMAL,
		FATE_FAILS,   /* with `error` */
		FATE_DROPPED, /* never sent, but it completes */
		FATE_STUCK,   /* never sent, and only fi_cancel() ends it */
	} kind;
	int32_t error;
	const struct live_rule *failed_by;
	uint64_t hold_ns; /* its completion is late by this much */
	struct live_rule *held_by;
};

enum observation {
	OBSERVE_COUNT = 1 << 0, /* goes with each of the others */
	OBSERVE_PEER = 1 << 1,
	OBSERVE_RECORD = 1 << 2,
	OBSERVE_TRACK = 1 << 3,
};

/* The fields that the data path asks for, which a call has at hand without a search. */
/* clang-format off */
#define HOT_FIELDS(X, ...)                                                                      \
	X(bytes, __VA_ARGS__) X(peer, __VA_ARGS__) X(tag, __VA_ARGS__) X(ignore, __VA_ARGS__)   \
	X(context, __VA_ARGS__) X(post_flags, __VA_ARGS__) X(entries, __VA_ARGS__)
#define DECLARE_HOT_FIELD(field, ...) uint64_t field;
/* clang-format on */

struct call {
	enum op op;
	uint32_t channel;
	struct thread *thread;
	uint64_t values[OP_MAX_FIELDS]; /* in the order of the op's fields */
	struct {
		HOT_FIELDS(DECLARE_HOT_FIELD, )
	} hot;
	int64_t result;
	uint64_t started_ns;   /* wall clock; set if an action needs it */
	uint64_t logged_to;    /* BIT(number of the sink) */
	uint32_t marks;	       /* enum event_mark */
	uint32_t observations; /* enum observation */
	bool is_firing_again;  /* the rule at hand fired on this ordinal, and got -FI_EAGAIN */
	struct fate fate;
	const struct live_rule *answered_by; /* the rule that stood in for the provider */
};

/* Member by member: to clear the whole struct, a compiler uses a slow string instruction. */
#define CALL_START(call, id, ...)                                                      \
	do {                                                                           \
		const uint64_t values_[OP_MAX_FIELDS] = { FIELD_VALUES(__VA_ARGS__) }; \
                                                                                       \
		call_reset(call, OP_##id);                                             \
		memcpy((call)->values, values_, sizeof(values_));                      \
		HOT_FIELDS(SET_HOT_FIELD, call, __VA_ARGS__)                           \
	} while (0)
#define SET_HOT_FIELD(field, call, ...) (call)->hot.field = FIELD_VALUE(field, __VA_ARGS__);

static ALWAYS_INLINE void call_reset(struct call *call, enum op op)
{
	call->op = op;
	call->thread = NULL;
	call->result = 0;
	call->started_ns = 0;
	call->logged_to = 0;
	call->marks = 0;
	call->observations = 0;
	call->fate = (struct fate){ 0 };
	call->answered_by = NULL;
}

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

static inline uint16_t call_marks(const struct call *call)
{
	return call->marks | (op_infos[call->op].traits & OP_INFALLIBLE ? MARK_PLAIN_RESULT : 0) |
	       (op_infos[call->op].traits & OP_SETS_ERRNO ? MARK_SYSTEM_CALL : 0);
}

/* What the actions need to know of the process. */
struct process_facts {
	const char *host;
	int32_t pid;
	int32_t rank;		  /* -1 for none */
	uint64_t first_fabric_ns; /* monotonic clock; 0 until then */
	const char *start_folder; /* relative paths are relative to it */
};

extern struct process_facts this_process;

#endif
