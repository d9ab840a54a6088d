/*
 * Faults and latency that arrive the way a fabric's do: after the call, through the completion
 * queue and the counters. docs/architecture.md describes the parts.
 */
#ifndef LFI_FABRIC_COMPLETIONS_COMPLETIONS_H
#define LFI_FABRIC_COMPLETIONS_COMPLETIONS_H

#include "fabric/object.h"

/* These follow an object's life. All but completions_set_flags() run under the library's lock. */
void completions_open(struct object *object, const struct adoption *adoption);
void completions_bind(struct object *object, struct object *bound, uint64_t flags);
void completions_set_flags(struct object *object, uint64_t flags);
void completions_close(struct object *object);
void completions_free(struct object *object);

/* No thread may hold a domain's lock while another forks. The objects' lock is held. */
void completions_before_fork(void);
void completions_after_fork(bool in_child);

/* Whether lfi only looks at what @op gives the program, for `track`; see completions_watch(). */
bool completions_are_watched(const struct object *object, enum op op);
/* Retires the posts whose completions a read of @cq has just given the program. */
void completions_watch(const struct object *cq, const struct call *call);

/* A post that is on its way to the provider. */
struct posting {
	struct ledger *ledger;
	struct entry *entry; /* NULL if no completion is looked out for */
	uint64_t sequence;
	bool overflows; /* it is tracked, and found no slot */
};

/*
 * Before a rule gives the post a fate. False if it must not, because a thread that lfi cannot wake
 * is waiting for the completion.
 */
bool posting_prepare_fault(const struct object *endpoint, const struct call *call);

/* Carries out call->fate. False if the provider must not see the post; call->result is then set. */
bool posting_begin(struct posting *posting, const struct object *endpoint, struct call *call);
/* For a posting with an entry, once call->result is known. */
void posting_end(const struct posting *posting, struct call *call);

#endif
