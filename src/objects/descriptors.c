#include "objects/descriptors.h"

#include <sys/param.h>

#include "base/random.h"
#include "objects/granted.h"
#include "results/writer.h"
#include "runtime/lock.h"

#define BUCKET_BITS 14
#define CLOSED_KEPT 1024
#define BEST_FIT 15

struct descriptor {
	struct descriptor *next, **link;
	const void *desc;
	struct region_facts facts;
};

static struct descriptor *buckets[BIT(BUCKET_BITS)];
static struct descriptor *closed[CLOSED_KEPT];
static size_t closed_count;

static struct descriptor **bucket_of(const void *desc)
{
	return &buckets[(uintptr_t)desc * RANDOM_STEP >> (64 - BUCKET_BITS)];
}

/* Without FI_HMEM the member `iface` is ignored, and may lie past the end of an older struct. */
static bool is_on_device(const struct call *call)
{
	return call->op == OP_mr_regattr && (MEMBER(call->object->granted, caps) & FI_HMEM) &&
	       call->arguments->mr_regattr.attr->iface != FI_HMEM_SYSTEM;
}

static void widen(struct region_facts *facts, const struct iovec *iov, size_t count)
{
	for (size_t i = 0; iov && i < count; i++) {
		const uintptr_t start = (uintptr_t)iov[i].iov_base;

		facts->start = MIN(facts->start, start);
		facts->end = MAX(facts->end, start + MIN(iov[i].iov_len, UINTPTR_MAX - start));
	}
}

/* A provider's cache may hand out one region for several buffers. */
static void describe(struct region_facts *facts, const struct call *call)
{
	const union arguments *given = call->arguments;
	const struct fi_mr_attr *attr = given->mr_regattr.attr;

	if (call->op == OP_mr_reg) {
		widen(facts, &(struct iovec){ (void *)given->mr_reg.buf, given->mr_reg.len }, 1);
		facts->access |= given->mr_reg.access;
	} else if (call->op == OP_mr_regv) {
		widen(facts, given->mr_regv.iov, given->mr_regv.count);
		facts->access |= given->mr_regv.access;
	} else {
		if (region_start(attr, given->mr_regattr.flags))
			widen(facts, attr->mr_iov, attr->iov_count);
		else /* a dma-buf, whose addresses lfi does not know */
			widen(facts, &(struct iovec){ NULL, SIZE_MAX }, 1);
		facts->access |= attr->access;
	}
	facts->is_on_device |= is_on_device(call);
}

void descriptors_add(struct object *region, const struct call *call)
{
	KEEP_ERRNO();
	const void *desc = ((const struct fid_mr *)region->fid)->mem_desc;
	struct descriptor *added;

	if (!(region->channel->is_validated || is_on_device(call)))
		return;
	LOCKED();

	added = region->descriptor ?: malloc(sizeof(*added));
	if (!added) {
		complain_of_memory();
		return;
	}
	if (!region->descriptor) {
		*added = (struct descriptor){ *bucket_of(desc),
					      bucket_of(desc),
					      desc,
					      { .start = UINTPTR_MAX, .domain = region->parent } };
		if (added->next)
			added->next->link = &added->next;
		*added->link = region->descriptor = added;
	}
	describe(&added->facts, call);
}

void descriptors_note_closer(struct object *region, const void *caller)
{
	LOCKED();

	if (region->descriptor)
		region->descriptor->facts.closer = caller;
}

void descriptors_close(struct object *object)
{
	struct descriptor **place = &closed[closed_count % CLOSED_KEPT], *oldest = *place;

	if (!object->descriptor)
		return;
	if (oldest) {
		*oldest->link = oldest->next;
		if (oldest->next)
			oldest->next->link = oldest->link;
		free(oldest);
	}
	*place = object->descriptor;
	(*place)->facts.is_closed = true;
	closed_count++;
	object->descriptor = NULL;
}

bool descriptors_find(struct region_facts *found, struct post_segment segment, uint64_t access,
		      const struct object *domain)
{
	LOCKED();
	int best = -1;

	for (const struct descriptor *each = *bucket_of(segment.desc); each && best < BEST_FIT;
	     each = each->next) {
		const struct region_facts *facts = &each->facts;
		const int fit = 8 * !facts->is_closed + 4 * (!domain || facts->domain == domain) +
				2 * region_holds(facts, segment) + !(access & ~facts->access);

		if (each->desc == segment.desc && fit > best) {
			*found = *facts;
			best = fit;
		}
	}
	return best >= 0;
}
