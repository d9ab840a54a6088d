/* How the report's tree reaches a syntax such as JSON. */
#ifndef LFI_OUTPUT_EMITTER_H
#define LFI_OUTPUT_EMITTER_H

#include <stdio.h>

#include "results/reader/job.h"

enum container {
	CONTAINER_MAP,
	CONTAINER_LIST,
};

/* @key is NULL for the root and for the elements of a list. Strings may hold any bytes. */
struct emitter {
	void (*open)(struct emitter *emitter, const char *key, enum container container);
	void (*close)(struct emitter *emitter, enum container container);
	void (*string)(struct emitter *emitter, const char *key, const char *value);
	void (*number)(struct emitter *emitter, const char *key, uint64_t value);
	void (*boolean)(struct emitter *emitter, const char *key, bool value);
	void (*null)(struct emitter *emitter, const char *key);
};

/* The tree of docs/result-format.md. False if memory ran out. */
bool emit_job(struct emitter *emitter, const struct job *job);

/* Writes the tree that @emit makes of @subject as JSON, and returns what @emit does. */
typedef bool emit_fn(struct emitter *emitter, const void *subject);
bool emit_json(FILE *stream, emit_fn *emit, const void *subject);
/* Writes @string, which may hold any bytes, in quotes. */
void json_write_string(FILE *stream, const char *string);

#endif
