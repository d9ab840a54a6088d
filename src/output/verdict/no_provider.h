/* The verdict on a job in which fi_getinfo() gave some process no provider. */
#ifndef LFI_OUTPUT_VERDICT_NO_PROVIDER_H
#define LFI_OUTPUT_VERDICT_NO_PROVIDER_H

#include "output/text/page.h"
#include "output/tree.h"
#include "output/verdict/judgement.h"
#include "results/hints.h"

/* Hints whose giving up leads to a provider. It holds no pointer, since a child fills it in. */
struct concessions {
	bool is_found;
	bool is_fewest; /* no time limit cut the search short */
	bool gives_up[HINT_FIELD_COUNT];
	/* Of those given up: the bits that are in the way, or else what the provider offers. */
	uint64_t values[HINT_FIELD_COUNT];
	char provider[64];
	char domain[64];
};

/* What came of making the failed call again. */
struct replay {
	char obstacle[512]; /* why it could not be done; else empty */
	struct concessions hints;
	bool unsets[MAX_VARIABLES]; /* by place in the asker's variables */
};

/* False, with @verdict unchanged, if it does not apply. */
bool no_provider_find(struct job_verdict *verdict, const struct job *job);
/* Adds the outcome to the summary. @replay outlives @verdict. */
void no_provider_add_replay(struct job_verdict *verdict, const struct replay *replay);

void no_provider_print(struct page *page, const struct job_verdict *verdict);
void no_provider_emit(struct emitter *out, const struct job_verdict *verdict);

#endif
