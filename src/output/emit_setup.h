/* The keys of a process that say what it asked of libfabric, and what it got. */
#ifndef LFI_OUTPUT_EMIT_SETUP_H
#define LFI_OUTPUT_EMIT_SETUP_H

#include "output/tree.h"
#include "results/reader/setup.h"

void emit_setup(struct emitter *out, const struct process_setup *setup);

/* Only the key `no_provider`. */
void emit_refusal(struct emitter *out, const struct process_setup *setup);

#endif
