/* The functions that go into ops tables, all generated from the op table. */
#ifndef LFI_FABRIC_SHIMS_H
#define LFI_FABRIC_SHIMS_H

#include "fabric/object.h"

/* For the files that expand the table into shims. */
#define FID(...) ((const void *)FIELD_VALUE(fid, __VA_ARGS__))
#define AS_HOOK(id, function) ((__typeof__(((struct lfi_hooks *)0)->id))(function))

/* The cheapest shim that does what @object needs in a slot; NULL if it needs none. */
void *shim_for(const struct object *object, enum table table, size_t slot);

bool is_shim(enum table table, size_t slot, const void *function);

/* The shim that can do anything. */
void *shim_general(enum op op);

/* The `next` of a consumer's hook. */
void *shim_next(enum op op);

enum fast_shim {
	FAST_COUNTING,	/* only counts */
	FAST_OBSERVING, /* counts, records and tracks */
	FAST_GATED,	/* passes by one rule until it fires */
	FAST_WAITING,	/* passes by one rule while its window is shut */
	FAST_HOOKING,	/* only calls one consumer */
	FAST_MARKING, /* only marks the thread, for a read that a provider builds on a selected one
		       */
	FAST_SHIM_COUNT
};

/* NULL for an op that is too rare to have one. */
void *shim_fast(enum op op, enum fast_shim kind);

/* These pick the op by the object or the command. */
int shim_bind(struct fid *fid, struct fid *bound, uint64_t flags);
int shim_control(struct fid *fid, int command, void *argument);

#endif
