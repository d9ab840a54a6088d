/*
 * lfi's state for one libfabric object.
 *
 * The object stays the provider's own. Its fid.ops points to a copy of that table at the end of
 * struct object, which is how a shim finds the state without a search.
 */
#ifndef LFI_OBJECTS_OBJECT_H
#define LFI_OBJECTS_OBJECT_H

#include "objects/address.h"
#include "objects/channel.h"
#include "objects/kind.h"
#include "objects/module.h"
#include "ops/rows.h"

struct clone;

/* A queue, counter or shared context that an endpoint is bound to. */
struct object_binding {
	struct object_binding *next;
	struct object *object;
	uint64_t flags;
};

struct object {
	/* Calls from here are the provider's, on the program's objects. */
	struct address_range provider_code;
	size_t first_counts; /* this channel's place in thread.counts */
	struct channel *channel;
	void *const *real[TABLE_COUNT]; /* the provider's slots */

	struct fid *fid; /* NULL once closed */
	enum object_kind kind;
	uint32_t opens;	     /* a provider may hand out one object several times */
	uint32_t references; /* one while open, and one for each child and binding */
	uint32_t exposures;  /* calls in progress that must see the provider's own tables */
	uint32_t generation;
	uint32_t peer_map_number; /* of the AV that it is bound to itself, if its peers are named */
	uint32_t domain_number;	  /* its index in the result file, plus one; see domains.h */
	uint32_t recorded_in;	  /* see actions/record/endpoints.h */
	bool close_announced;
	bool directs_receives; /* it has FI_DIRECTED_RECV */
	bool demands_mr_local; /* these two: of a passive endpoint; see intercept/demand.h */
	uint64_t demanded_mode;
	uint64_t opened_ns;   /* of an endpoint, by the wall clock */
	uint64_t name_digest; /* of the address that it last put in the result file */
	uint64_t seen_count;  /* of a counter; see actions/profile/profile.c */
	struct object *parent;
	struct object_binding *bindings;
	struct objects_chunk *tally;
	struct clone *clones;
	struct region_parts *parts;	      /* of a tracked region; see actions/track/regions.h */
	size_t entry_size;		      /* of a queue; 0 if its format is newer than lfi */
	struct peers *peers;		      /* of an AV or an endpoint; see peers.h */
	struct address_format address_format; /* of a domain or a passive endpoint */
	struct granted *granted;	      /* of a domain or an endpoint; NULL without memory */
	struct descriptor *descriptor;	      /* of a region; see descriptors.h */
	struct validated *validated;	      /* see actions/validate/state.h */
	/* What src/pending/ keeps of it, if it is in a domain whose posts are followed. */
	struct pending_table *pending;
	struct endpoint_state *endpoint;
	struct cq_state *cq;
	struct counter_state *counter;

	size_t fid_words;
	void *fid_slots[];
};

/*
 * The ops that have fast shims come first in the table. Event queues' are not among them, since
 * those change their channel when they are bound.
 */
#define HOT_OP_COUNT OP_eq_read

/*
 * An object that has such ops is preceded by the provider's function for each, the same as in
 * `real`, but one load away.
 */
static ALWAYS_INLINE void **object_next(const struct object *object, enum op op)
{
	return (void **)(uintptr_t)object - HOT_OP_COUNT + op;
}

struct adoption;

/* What the objects leave to the layers above. All are called under the objects' lock. */
struct object_callbacks {
	setup_close_fn close_shim; /* every tracked object has it in fid.ops->close */
	/* The cheapest shim that does what @object needs in a slot; NULL if it needs none. */
	void *(*choose_shim)(const struct object *object, enum table table, size_t slot);
	bool (*is_shim)(enum table table, size_t slot, const void *function);
	void (*opened)(struct object *object,
		       const struct adoption *adoption); /* before patching */
	void (*attached)(const struct object *object);
	void (*bound)(struct object *object, struct object *bound, uint64_t flags);
	void (*closed)(struct object *object);
	void (*freed)(struct object *object);
};

/* Set before the first object is adopted. */
extern struct object_callbacks object_callbacks;

/* For a fid that is known to be tracked. */
static ALWAYS_INLINE struct object *object_of(const void *fid)
{
	char *slots = (char *)((const struct fid *)fid)->ops;

	return (struct object *)(slots - offsetof(struct object, fid_slots));
}

/* NULL if @fid is NULL or not tracked. */
static inline struct object *object_find(const void *fid)
{
	const struct fi_ops *ops = fid ? ((const struct fid *)fid)->ops : NULL;

	return ops && ops->close && ops->close == object_callbacks.close_shim ? object_of(fid)
									      : NULL;
}

/* @object or the nearest of its ancestors that is of @kind; NULL if none is. */
static inline const struct object *object_above(const struct object *object, enum object_kind kind)
{
	while (object && object->kind != kind)
		object = object->parent;
	return object;
}

struct adoption {
	enum object_kind kind;
	struct channel *channel;
	struct object *parent;
	struct objects_chunk *tally;	    /* or NULL */
	struct address_range provider_code; /* for a fabric; others take their parent's */
	const struct fi_info *info;	    /* that it was opened from, or NULL */
	const void *attr; /* likewise: a struct fi_*_attr, or the struct fi_alias of an alias */
	bool is_alias;
	bool keep_table_address; /* of a domain; see shared_table.h */
};

/* The provider's function for @op on @fid, tracked or not. */
void *object_real_slot(const void *fid, enum op op);
#define REAL(id, fid) ((id##_fn)object_real_slot(fid, OP_##id))

#endif
