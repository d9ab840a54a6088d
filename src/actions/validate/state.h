/* What `validate` knows of an object, and of the call that it looks at. */
#ifndef LFI_ACTIONS_VALIDATE_STATE_H
#define LFI_ACTIONS_VALIDATE_STATE_H

#include "actions/validate/checks.h"
#include "objects/granted.h"
#include "ops/post.h"
#include "pending/following.h"

/* A call that is over, or that another thread is in. */
struct other_call {
	const void *caller; /* the return address; NULL if it is not known */
	enum op op;
};

/* A place that only one thread at a time may be in. */
struct seat {
	struct thread *occupant;
	struct other_call call;
};

/* Of a domain, an endpoint, a CQ or a counter. Any thread may write these. */
struct validated {
	struct object *domain;
	struct seat seats[DIRECTION_COUNT]; /* the second is for receives under FI_THREAD_FID */
	bool is_enabled;
	bool lacks_wait_object;
	bool has_open_batch[DIRECTION_COUNT];
	size_t cq_size;
	size_t most_due;	      /* no more completions are due on the CQ */
	struct finding_chunk *unread; /* since the CQ said -FI_EAVAIL */
	struct other_call unread_by;
};

#define MAX_OCCUPIED 4

struct checked_call {
	struct call call; /* its op, object, arguments, caller, hot and values */
	uint32_t checks;
	uint64_t epoch; /* at its start; see repeats.h */
	uint8_t occupied_count;
	struct seat *occupied[MAX_OCCUPIED];
	/* Of a post. */
	bool is_post;
	struct destination to;
	struct post post;
	const void *descs[ARRAY_SIZE(((struct pending_op *)0)->descs)]; /* the first that it uses */
	struct checksum *checksum;
};

static inline bool is_checked(const struct checked_call *checked, enum check check)
{
	return checked->checks & BIT(check);
}

static inline uint64_t context_mode_of(const struct checked_call *checked)
{
	return granted_context_mode(checked->call.object->granted, is_receive(checked->to.flags));
}

static inline const char *name_of(const struct checked_call *checked)
{
	return op_infos[checked->call.op].name;
}

/* Under the objects' lock. */
void validated_open(struct object *object, const struct adoption *adoption);

#endif
