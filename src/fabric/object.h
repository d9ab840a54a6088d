/*
 * lfi's state for one libfabric object.
 *
 * The object stays the provider's own. Its fid.ops points to a copy of that table at the end of
 * struct object, which is how a shim finds the state without a search.
 */
#ifndef LFI_FABRIC_OBJECT_H
#define LFI_FABRIC_OBJECT_H

#include "fabric/address.h"
#include "fabric/channel.h"
#include "fabric/module.h"
#include "ops/rows.h"

struct clone;

/* A queue, counter or shared context that an endpoint is bound to. */
struct binding {
	struct binding *next;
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
	enum kind kind;
	uint32_t opens;	     /* a provider may hand out one object several times */
	uint32_t references; /* one while open, and one for each child and binding */
	uint32_t exposures;  /* calls in progress that must see the provider's own tables */
	uint32_t generation;
	bool close_announced;
	bool directs_receives; /* it has FI_DIRECTED_RECV */
	uint64_t name_digest;  /* of the address that it last put in the result file */
	struct object *parent;
	struct binding *bindings;
	struct objects_chunk *tally;
	struct clone *clones;
	struct region_parts *parts;	      /* of a tracked region; see memory/regions.h */
	size_t entry_size;		      /* of a queue; 0 if its format is newer than lfi */
	struct peers *peers;		      /* of an AV or an endpoint; see peers.h */
	struct address_format address_format; /* of a domain or a passive endpoint */
	/* What completions/ keeps of a domain, an endpoint, a queue or a counter; or NULL. */
	void *completions;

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

/* Every tracked object has this in fid.ops->close. */
int shim_close(struct fid *fid);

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

	return ops && ops->close == shim_close ? object_of(fid) : NULL;
}

struct adoption {
	enum kind kind;
	struct channel *channel;
	struct object *parent;
	struct address_range provider_code; /* for a fabric; others take their parent's */
	const struct fi_info *info;	    /* that it was opened from, or NULL */
	const void *attr; /* likewise: a struct fi_*_attr, or the struct fi_alias of an alias */
	bool is_alias;
	bool keep_table_address; /* of a domain; see shared_table.h */
};

/* Starts to track @fid, and patches it. NULL if no rule needs that, or memory ran out. */
struct object *object_adopt(void *fid, const struct adoption *adoption);

void object_note_binding(struct object *object, struct object *bound, uint64_t flags);

/* Closes the object with the provider's own close, and forgets it if that worked. */
int object_close(struct object *object);

/* The provider's function for @op on @fid, tracked or not. */
void *object_real_slot(const void *fid, enum op op);
#define REAL(id, fid) ((id##_fn)object_real_slot(fid, OP_##id))

#endif
