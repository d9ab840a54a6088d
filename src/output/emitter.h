/* The report as a tree, and any tree as JSON. */
#ifndef LFI_OUTPUT_EMITTER_H
#define LFI_OUTPUT_EMITTER_H

#include <stdio.h>

#include "output/tree.h"
#include "results/reader/job.h"

/* The tree of docs/result-format.md. False if memory ran out. */
bool emit_job(struct emitter *emitter, const struct job *job);

/* Writes the tree that @emit makes of @subject as JSON, and returns what @emit does. */
typedef bool emit_fn(struct emitter *emitter, const void *subject);
bool emit_json(FILE *stream, emit_fn *emit, const void *subject);
/* Writes @string, which may hold any bytes, in quotes. */
void json_write_string(FILE *stream, const char *string);

#endif
