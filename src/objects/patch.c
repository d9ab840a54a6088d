#include "objects/patch.h"

#include "objects/shared_table.h"
#include "objects/table.h"
#include "results/writer.h"

/* A copy of one table. It lives until close, since another thread may be calling through it. */
struct clone {
	struct clone *next;
	enum table table;
	void **original;
	size_t capacity;
	void *slots[]; /* what the program calls; after `capacity` of them, the provider's */
};

static void **real_slots(struct clone *clone)
{
	return clone->slots + clone->capacity;
}

static void store(void **slot, void *value)
{
	if (RELAXED_LOAD(slot) != value)
		RELAXED_STORE(slot, value);
}

/* The clone that @pointer leads to, or NULL. */
static struct clone *clone_behind(const struct object *object, void *const *pointer)
{
	struct clone *clone = object->clones;

	while (clone && clone->slots != pointer)
		clone = clone->next;
	return clone;
}

static struct clone *clone_for(struct object *object, enum table table, void **original,
			       size_t capacity)
{
	struct clone *clone;

	for (clone = object->clones; clone; clone = clone->next) {
		if (clone->table == table && clone->original == original &&
		    clone->capacity == capacity)
			return clone;
	}
	clone = calloc(1, sizeof(*clone) + 2 * capacity * sizeof(void *));
	if (!clone) {
		complain_of_memory();
		return NULL;
	}
	*clone = (struct clone){ object->clones, table, original, capacity };
	object->clones = clone;
	return clone;
}

/* A provider that wrote to a clone meant its own table, and will look for the change there. */
static void pass_writes_on(struct clone *clone)
{
	for (size_t i = 0; i < clone->capacity; i++) {
		void *slot = clone->slots[i];

		if (slot != real_slots(clone)[i] &&
		    !object_callbacks.is_shim(clone->table, i, slot)) {
			clone->original[i] = slot;
			real_slots(clone)[i] = slot;
		}
	}
}

/* A provider that copied a clone took shims along, which would end up calling themselves. */
static void take_shims_out(const struct object *object, enum table table, void **source,
			   size_t words)
{
	void *const *real = object->real[table];

	for (size_t i = 1; real && i < words; i++) {
		if (object_callbacks.is_shim(table, i, table_read(source, i)))
			source[i] = real[i];
	}
}

/* Never puts a selected slot back for a moment, since other threads are calling through them. */
static void fill(const struct object *object, enum table table, void **slots, void *const *real,
		 size_t words)
{
	for (size_t i = 0; i < words; i++) {
		void *own = table_read(real, i);
		void *shim = own ? object_callbacks.choose_shim(object, table, i) : NULL;

		store(&slots[i], shim ? shim : own);
	}
}

static bool wants_shims(const struct object *object, enum table table, size_t words)
{
	for (size_t i = 1; i < words; i++) {
		if (object_callbacks.choose_shim(object, table, i))
			return true;
	}
	return false;
}

static void sync_in_place(struct object *object, void **table, void **originals, size_t words)
{
	RELEASE(&object->real[TABLE_domain], originals);
	for (size_t i = 1; i < words && i < table_capacity(TABLE_domain, 0); i++) {
		void *shim =
			table[i] ? object_callbacks.choose_shim(object, TABLE_domain, i) : NULL;

		if (!object_callbacks.is_shim(TABLE_domain, i, table[i]))
			store(&originals[i], table[i]);
		if (shim && table[i] != shim)
			RELEASE(&table[i], shim);
	}
}

static void install_clone(struct object *object, enum table table, void **source, size_t words)
{
	struct clone *clone = clone_for(object, table, source, table_capacity(table, words));
	void ***pointer = table_pointer(object->fid, table);

	if (!clone)
		return;
	for (size_t i = 0; i < words; i++)
		store(&real_slots(clone)[i], table_read(source, i));
	if (object->real[table] != real_slots(clone))
		RELEASE(&object->real[table], real_slots(clone));
	for (enum op op = 0; op < HOT_OP_COUNT; op++) {
		if (op_infos[op].table == table)
			store(object_next(object, op), real_slots(clone)[op_infos[op].slot]);
	}
	fill(object, table, clone->slots, real_slots(clone), words);
	if (*pointer != clone->slots)
		RELEASE(pointer, clone->slots);
}

static void sync_table(struct object *object, enum table table)
{
	void ***pointer = table_pointer(object->fid, table);
	struct clone *current = clone_behind(object, *pointer);
	void **source = current ? current->original : *pointer;
	size_t words;

	if (!source)
		return;
	if (current)
		pass_writes_on(current);
	words = table_words(table, source);
	if (table == TABLE_domain && shared_table_originals(source) != source) {
		sync_in_place(object, source, shared_table_originals(source), words);
		return;
	}
	take_shims_out(object, table, source, words);
	if (current || wants_shims(object, table, words))
		install_clone(object, table, source, words);
}

void patch_sync(struct object *object)
{
	const struct kind_info *kind = &kind_infos[object->kind];

	for (size_t i = 0; object->fid && !object->exposures && i < kind->table_count; i++)
		sync_table(object, kind->tables[i]);
}

static void put_originals_in(const struct object *object, struct fid *fid)
{
	const struct kind_info *kind = &kind_infos[object->kind];

	for (size_t i = 0; i < kind->table_count; i++) {
		void ***pointer = table_pointer(fid, kind->tables[i]);
		struct clone *clone = clone_behind(object, *pointer);

		if (clone) {
			pass_writes_on(clone);
			RELEASE(pointer, clone->original);
		}
	}
}

void patch_expose(struct object *object)
{
	object->exposures++;
	put_originals_in(object, object->fid);
}

void patch_cover(struct object *object)
{
	object->exposures--;
	patch_sync(object);
}

void patch_strip_copy(const struct object *object, struct fid *copy)
{
	put_originals_in(object, copy);
	if ((const void *)copy->ops == object->fid_slots)
		copy->ops = (struct fi_ops *)object->real[TABLE_fid];
}

void patch_attach(struct object *object)
{
	fill(object, TABLE_fid, object->fid_slots, object->real[TABLE_fid], object->fid_words);
	if (object->fid->ops != (struct fi_ops *)object->fid_slots)
		RELEASE(&object->fid->ops, (struct fi_ops *)object->fid_slots);
	object_callbacks.attached(object);
}

void patch_detach(struct object *object)
{
	RELEASE(&object->fid->ops, (struct fi_ops *)object->real[TABLE_fid]);
}

void patch_free(struct object *object)
{
	while (object->clones) {
		struct clone *clone = object->clones;

		object->clones = clone->next;
		free(clone);
	}
}
