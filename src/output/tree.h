/* How a tree of maps and lists reaches a syntax such as JSON. */
#ifndef LFI_OUTPUT_TREE_H
#define LFI_OUTPUT_TREE_H

#include <stdbool.h>
#include <stdint.h>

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

static inline void emit_string_or_null(struct emitter *out, const char *key, const char *value)
{
	if (value)
		out->string(out, key, value);
	else
		out->null(out, key);
}

static inline void emit_number_or_null(struct emitter *out, const char *key, bool is_known,
				       uint64_t value)
{
	if (is_known)
		out->number(out, key, value);
	else
		out->null(out, key);
}

#endif
