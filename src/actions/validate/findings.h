/* Keeps each finding in the result file, and prints it the first time. No lock may be held. */
#ifndef LFI_ACTIONS_VALIDATE_FINDINGS_H
#define LFI_ACTIONS_VALIDATE_FINDINGS_H

#include "actions/validate/state.h"
#include "results/layout_finding.h"

struct violation {
	enum check check;
	const char *page; /* of libfabric's manual */
	struct other_call other;
	/* The call at fault. With no caller it is the present one, and gets a whole stack. */
	struct other_call at;
	bool is_tentative; /* it is neither counted nor printed yet */
	bool may_be_in_allocator;
};

/* NULL if there is no room. */
struct finding_chunk *finding_note(const struct violation *finding, const char *format, ...)
	PRINTF_LIKE(2, 3) __attribute__((cold));

/* For the call at hand, if the check is on. */
#define FOUND_WITH(checked, id, manual, conflict, ...)                          \
	(void)(is_checked(checked, CHECK_##id) &&                               \
	       finding_note(&(struct violation){ .check = CHECK_##id,           \
						 .page = (manual),              \
						 .other = (conflict),           \
						 .at.op = (checked)->call.op }, \
			    __VA_ARGS__))
#define FOUND(checked, id, manual, ...) FOUND_WITH(checked, id, manual, no_other_call, __VA_ARGS__)

extern const struct other_call no_other_call;
extern THREAD_LOCAL uint32_t findings_of_thread;
/* Set while a post is checked that was at fault and got -FI_EAGAIN: retries do not count. */
extern THREAD_LOCAL bool findings_are_known;

/* Prints the tentative ones that hold, now that the process ends. */
void findings_say_at_exit(void);

#endif
