#include "objects/lifetime.h"

#include <string.h>

#include "objects/patch.h"
#include "objects/shared_table.h"
#include "objects/table.h"
#include "results/writer.h"
#include "runtime/facts.h"
#include "runtime/lock.h"

/* An object inherited through fork was opened in the parent's file, not in this one. */
static struct objects_chunk *own_tally(const struct object *object)
{
	return object->generation == this_process.generation ? object->tally : NULL;
}

static void set_channel(struct object *object, struct channel *channel)
{
	RELAXED_STORE(&object->first_counts, (size_t)channel->index * OP_COUNT);
	RELEASE(&object->channel, channel);
}

/* The provider has settled the format by now. If it left it open, it means the shortest. */
static size_t entry_size_of(const struct fi_cq_attr *attr)
{
	static const uint8_t sizes[] = {
		[FI_CQ_FORMAT_UNSPEC] = sizeof(struct fi_cq_entry),
		[FI_CQ_FORMAT_CONTEXT] = sizeof(struct fi_cq_entry),
		[FI_CQ_FORMAT_MSG] = sizeof(struct fi_cq_msg_entry),
		[FI_CQ_FORMAT_DATA] = sizeof(struct fi_cq_data_entry),
		[FI_CQ_FORMAT_TAGGED] = sizeof(struct fi_cq_tagged_entry),
	};
	const size_t format = MEMBER(attr, format);

	return format < ARRAY_SIZE(sizes) ? sizes[format] : 0;
}

/* See object_next(). */
static size_t words_before(enum object_kind kind)
{
	return kind_is_endpoint(kind) || kind == KIND_CQ || kind == KIND_COUNTER ? HOT_OP_COUNT : 0;
}

static struct object *create(struct fid *fid, const struct adoption *adoption)
{
	const size_t words = table_words(TABLE_fid, (void *const *)fid->ops);
	const size_t before = words_before(adoption->kind);
	void **memory =
		calloc(1, sizeof(struct object) +
				  (before + table_capacity(TABLE_fid, words)) * sizeof(void *));
	struct object *object;

	if (!memory) {
		complain_of_memory();
		return NULL;
	}
	object = (struct object *)(memory + before);
	object->fid = fid;
	object->fid_words = words;
	object->real[TABLE_fid] = (void *const *)fid->ops;
	object->kind = adoption->kind;
	object->entry_size = object->kind == KIND_CQ ? entry_size_of(adoption->attr) : 0;
	object->references = 1;
	object->generation = this_process.generation;
	object->parent = adoption->parent;
	object->provider_code = adoption->provider_code;
	if (object->parent) {
		object->parent->references++;
		object->provider_code = object->parent->provider_code;
	}
	set_channel(object, adoption->channel);
	object->tally = adoption->tally;
	return object;
}

struct object *object_adopt(void *new_fid, const struct adoption *adoption)
{
	KEEP_ERRNO();
	LOCKED();
	struct fid *fid = new_fid;
	struct object *object = object_find(fid);

	if (!fid || !fid->ops || !fid->ops->close)
		return NULL;
	if (!object) {
		object = create(fid, adoption);
		if (!object)
			return NULL;
		if (adoption->keep_table_address && !shared_table_add(fid))
			complain_of_memory();
		object_callbacks.opened(object, adoption);
		patch_attach(object);
	} else if (!object->fid) { /* closed, but the provider kept it and hands it out again */
		object->fid = fid;
		object->references++;
		object->exposures = 0;
	}
	object->opens++;
	patch_sync(object);
	if (own_tally(object))
		object->tally->opened++;
	return object;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as objects nest */
static void put(struct object *object)
{
	if (!object || --object->references)
		return;
	object_callbacks.freed(object);
	patch_free(object);
	put(object->parent);
	free((void **)object - words_before(object->kind));
}

void object_note_binding(struct object *object, struct object *bound, uint64_t flags)
{
	KEEP_ERRNO();
	LOCKED();
	struct object_binding *binding;

	if (bound->kind == KIND_EQ && bound->channel->type == ENDPOINT_NONE &&
	    !strcmp(bound->channel->provider, object->channel->provider)) {
		set_channel(bound, object->channel);
		patch_attach(bound);
		patch_sync(bound);
	}
	binding = malloc(sizeof(*binding));
	if (!binding) {
		complain_of_memory();
		return;
	}
	*binding = (struct object_binding){ object->bindings, bound, flags };
	bound->references++;
	RELEASE(&object->bindings, binding);
	object_callbacks.bound(object, bound, flags);
}

static void forget(struct object *object)
{
	object_callbacks.closed(object);
	object->fid = NULL;
	while (object->bindings) {
		struct object_binding *binding = object->bindings;

		object->bindings = binding->next;
		put(binding->object);
		free(binding);
	}
	object->references--; /* never the last: the closing call holds one */
}

/* How far a close has undone the patching. */
enum undoing {
	UNDID_NOTHING,
	UNDID_TABLES,
	UNDID_ALL, /* fid.ops too */
};

/*
 * Endpoints compare and free their tables, and fabrics, domains and regions may stay in a cache,
 * so those get their pointers back. Queues and the like do not: rxm frees a queue even when it
 * answers -FI_EBUSY, so nothing could be written to one afterwards. And fid.ops stays while others
 * use the object, since the close is then likely to fail, and their calls need it.
 */
static enum undoing undo_patching(struct object *object)
{
	const enum object_kind kind = object->kind;

	if (object->opens || !(kind_is_endpoint(kind) || kind == KIND_FABRIC ||
			       kind == KIND_DOMAIN || kind == KIND_REGION))
		return UNDID_NOTHING;
	patch_expose(object);
	if (object->references > 1)
		return UNDID_TABLES;
	patch_detach(object);
	return UNDID_ALL;
}

static enum undoing begin_close(struct object *object, bool *is_last)
{
	LOCKED();
	enum undoing undoing;

	*is_last = !--object->opens;
	undoing = undo_patching(object);
	object->references++; /* another thread may close its own handle to the same object */
	return undoing;
}

/* After any other error the object may be gone: some providers report it and free all the same. */
static bool survives(int result)
{
	return result == -FI_EBUSY || result == -FI_EAGAIN || result == -FI_ENOSYS;
}

static void end_close(struct object *object, bool was_last, enum undoing undoing, int result)
{
	KEEP_ERRNO();
	LOCKED();
	/* After a failed close the fid may still be alive, so keep its state. */
	const bool is_closed = !result || (undoing == UNDID_ALL && !survives(result));
	struct objects_chunk *tally = own_tally(object);

	if (tally) {
		tally->busy += result == -FI_EBUSY;
		tally->closed += is_closed;
	}
	if (!is_closed)
		object->opens++;
	else if (was_last)
		forget(object);
	if (undoing != UNDID_NOTHING && survives(result)) {
		patch_attach(object);
		patch_cover(object);
	}
	put(object);
}

int object_close(struct object *object)
{
	const setup_close_fn close = (setup_close_fn)object->real[TABLE_fid][OP_SLOT_setup_close];
	struct fid *fid = object->fid;
	bool is_last;
	const enum undoing undoing = begin_close(object, &is_last);
	const int result = close(fid);

	end_close(object, is_last, undoing, result);
	return result;
}
