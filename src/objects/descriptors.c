#include "objects/descriptors.h"

#include "base/random.h"
#include "objects/granted.h"
#include "results/writer.h"
#include "runtime/lock.h"

#define BUCKET_BITS 12

struct descriptor {
	struct descriptor *next, **link;
	const void *desc;
};

static struct descriptor *buckets[BIT(BUCKET_BITS)];

static struct descriptor **bucket_of(const void *desc)
{
	return &buckets[(uintptr_t)desc * RANDOM_STEP >> (64 - BUCKET_BITS)];
}

/* Without FI_HMEM the member `iface` is ignored, and may lie past the end of an older struct. */
static bool is_on_device(const struct object *region, const struct fi_mr_attr *attr)
{
	return attr && (MEMBER(region->parent->granted, caps) & FI_HMEM) &&
	       attr->iface != FI_HMEM_SYSTEM;
}

void descriptors_open(struct object *object, const struct adoption *adoption)
{
	struct descriptor *added;

	if (object->kind != KIND_REGION || !is_on_device(object, adoption->attr))
		return;
	added = malloc(sizeof(*added));
	if (!added) {
		complain_of_memory();
		return;
	}
	added->desc = ((const struct fid_mr *)object->fid)->mem_desc;
	added->link = bucket_of(added->desc);
	added->next = *added->link;
	if (added->next)
		added->next->link = &added->next;
	*added->link = object->descriptor = added;
}

void descriptors_close(struct object *object)
{
	struct descriptor *gone = object->descriptor;

	if (!gone)
		return;
	*gone->link = gone->next;
	if (gone->next)
		gone->next->link = gone->link;
	object->descriptor = NULL;
	free(gone);
}

bool descriptor_is_of_device(const void *desc)
{
	LOCKED();
	const struct descriptor *found = desc ? *bucket_of(desc) : NULL;

	while (found && found->desc != desc)
		found = found->next;
	return found;
}
