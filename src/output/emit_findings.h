#ifndef LFI_OUTPUT_EMIT_FINDINGS_H
#define LFI_OUTPUT_EMIT_FINDINGS_H

#include "output/tree.h"
#include "results/reader/job.h"

void emit_findings(struct emitter *out, const struct process *process);

#endif
