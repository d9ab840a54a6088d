/* Runs the rules for one call: the part of a shim that is the same for every op. */
#ifndef LFI_FABRIC_DISPATCH_H
#define LFI_FABRIC_DISPATCH_H

#include "actions/thread.h"
#include "base/unwind.h"
#include "fabric/completions/completions.h"
#include "fabric/object.h"

struct frame {
	struct call call;	     /* call.thread is NULL if the call is not the program's */
	const struct object *object; /* may be gone once fi_close() has run */
	const struct plan *plan;
	bool is_nested;	 /* a provider or a hook made the call, and a manager takes it */
	bool ends_batch; /* the provider gets the post without FI_MORE */
	bool is_guarded;
	struct unwind_guard guard;
	uint32_t rules_run;
	struct posting posting;
	uint32_t hooks; /* the consumers that the call has still to pass */
};

/* A call of an exported function, or of the C library's, which has no object of its own. */
struct export
{
	const struct object *stand_in;
	const void *caller;
};

extern THREAD_LOCAL struct export this_export;

/* Whether the manager that asks is working for a provider or a hook, not for the program. */
bool dispatch_is_nested(void);

/*
 * Takes a frame after CALL_START(). Returns the function to call with the op's
 * arguments, or NULL if a rule has answered. @fid is NULL for an exported function.
 */
void *dispatch_begin(struct frame *frame, const void *fid, const void *caller);

/* One stop of a call on its way through the consumers. */
struct step {
	void *function; /* a hook, or else a function with the op's own signature */
	void *user;
	struct frame *frame; /* NULL unless it is a hook */
	uint32_t hooks_before;
};

/* What `next` does. Each dispatch_step() is followed by a dispatch_step_back(). */
struct step dispatch_step(enum op op, const void *fid);
void dispatch_step_back(const struct step *step);

/* For a manager that stands before the hooks: a call of its own, through them. */
#define ONWARD(id, ...)                                                       \
	({                                                                    \
		struct frame onward_, *const outer_ = here.frame;             \
		const __auto_type returned_ = ((id##_fn)dispatch_onward(      \
			&onward_, OP_##id, FIRST(__VA_ARGS__)))(__VA_ARGS__); \
                                                                              \
		here.frame = outer_;                                          \
		returned_;                                                    \
	})
void *dispatch_onward(struct frame *frame, enum op op, const void *fid);

/* Takes the result in call.result, and returns what the program gets. */
int64_t dispatch_end(struct frame *frame);

#endif
