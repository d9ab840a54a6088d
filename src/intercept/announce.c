#include "intercept/announce.h"

#include "intercept/consumers.h"
#include "intercept/plans.h"
#include "runtime/lock.h"

#define TELL(object, hook, ...)                                                         \
	do {                                                                            \
		for (uint32_t set = plans_of(object)->consumers; set; set &= set - 1) { \
			const struct lfi_hooks *hooks = &first_consumer(set)->hooks;    \
                                                                                        \
			if (hooks->hook)                                                \
				hooks->hook(__VA_ARGS__, hooks->user);                  \
		}                                                                       \
	} while (0)

static struct fid_domain *domain_of(const struct object *object)
{
	const struct object *domain = object_above(object, KIND_DOMAIN);

	return domain ? (struct fid_domain *)domain->fid : NULL;
}

void announce_open(const struct object *object, const struct fi_info *info)
{
	KEEP_ERRNO();

	if (!object || RELAXED_LOAD(&object->opens) > 1)
		return;
	if (object->kind == KIND_DOMAIN)
		TELL(object, on_domain_info, (struct fid_domain *)object->fid, info);
	if (object->kind == KIND_CQ)
		TELL(object, on_cq_create, (struct fid_cq *)object->fid, domain_of(object));
	if (kind_is_fid_ep(object->kind))
		TELL(object, on_ep_create, (struct fid_ep *)object->fid, domain_of(object));
	if (kind_is_fid_ep(object->kind) && info)
		TELL(object, on_ep_info, (struct fid_ep *)object->fid, info);
}

void announce_bind(const struct object *object, struct fid *bound, uint64_t flags)
{
	KEEP_ERRNO();

	if (kind_is_fid_ep(object->kind))
		TELL(object, on_ep_bind, (struct fid_ep *)object->fid, bound, flags);
}

/*
 * A consumer frees its state when it is told, so it is told once. A queue that is still bound, or
 * an endpoint with contexts or aliases, will be refused with -FI_EBUSY: that is not yet its close.
 */
static bool claim_close(struct object *object)
{
	LOCKED();
	const bool will_be_refused = object->references > 1 && object->kind != KIND_SHARED_RX;

	if (object->close_announced || object->opens > 1 || will_be_refused)
		return false;
	object->close_announced = true;
	return true;
}

void announce_close(struct object *object)
{
	KEEP_ERRNO();

	if (!plans_of(object)->consumers || !claim_close(object))
		return;
	if (object->kind == KIND_CQ)
		TELL(object, on_cq_close, (struct fid_cq *)object->fid);
	if (kind_is_fid_ep(object->kind))
		TELL(object, on_ep_close, (struct fid_ep *)object->fid);
}
