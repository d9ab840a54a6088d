#include "actions/validate/posts.h"

#include <inttypes.h>

#include "actions/validate/findings.h"
#include "objects/descriptors.h"
#include "objects/peers.h"

/* Only some of libfabric's headers have these, as FI_AUTH_KEY and so on. */
#define AUTH_KEY_FLAG BIT(57)
#define TAGGED_DIRECTED_RECV_CAP BIT(45)
#define TAGGED_MULTI_RECV_CAP BIT(46)
#define VARIABLE_MSG_CAP BIT(48) /* in 2.x the bit has another meaning */
#define BUFFERED_RECV_MODE BIT(51)

#define RMA_MODIFIERS (FI_READ | FI_WRITE | FI_REMOTE_READ | FI_REMOTE_WRITE)

static const char *cap_name(uint64_t caps)
{
#define ROW(cap)          \
	{                 \
		cap, #cap \
	}
	static const struct {
		uint64_t cap;
		char name[16];
	} names[] = { ROW(FI_MSG),   ROW(FI_TAGGED),  ROW(FI_RMA),	  ROW(FI_ATOMIC),
		      ROW(FI_SEND),  ROW(FI_RECV),    ROW(FI_READ),	  ROW(FI_WRITE),
		      ROW(FI_FENCE), ROW(FI_TRIGGER), ROW(FI_MULTI_RECV), ROW(FI_MULTICAST) };
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(names) && !(caps & names[i].cap))
		i++;
	return names[i].name;
}

/* FI_INJECT among an endpoint's flags has no meaning for a receive or a read. */
static bool is_injected(const struct checked_call *checked)
{
	return post_infos[checked->call.op].is_inject ||
	       ((checked->to.asked & FI_INJECT) &&
		(checked->to.flags & (FI_SEND | FI_WRITE | FI_ATOMIC)));
}

static bool has_variable_messages(const struct granted *granted)
{
	return (granted->caps & VARIABLE_MSG_CAP) && granted->api_version < FI_VERSION(2, 0);
}

static uint64_t access_for(const struct checked_call *checked, enum post_part part)
{
	if (checked->to.flags & FI_ATOMIC)
		return part == PART_RESULT ? FI_READ : FI_WRITE;
	return checked->to.flags & COUNTER_FLAGS;
}

static void check_descriptor(const struct checked_call *checked, struct post_segment segment,
			     uint64_t access)
{
	const struct object *endpoint = checked->call.object, *domain = endpoint->validated->domain;
	struct region_facts region;

	if (!descriptors_find(&region, segment, access, domain)) {
		/* Such a region may get its descriptor only when it is enabled. */
		if (!(endpoint->granted->mr_mode & FI_MR_ENDPOINT))
			FOUND(checked, WRONG_DESC, "fi_mr(3)",
			      "%s has the descriptor %p, which is not that of any open MR",
			      name_of(checked), segment.desc);
	} else if (region.is_closed) {
		const struct other_call close = { region.closer, OP_setup_close };

		FOUND_WITH(checked, WRONG_DESC, "fi_mr(3)", close,
			   "%s has the descriptor %p of an MR that was closed", name_of(checked),
			   segment.desc);
	} else if (region.domain != domain) {
		FOUND(checked, WRONG_DESC, "fi_mr(3)",
		      "%s has the descriptor %p of an MR of another domain", name_of(checked),
		      segment.desc);
	} else if (!region_holds(&region, segment)) {
		FOUND(checked, WRONG_DESC, "fi_mr(3)",
		      "%s has %zu bytes at %p, but its descriptor is of the %" PRIuPTR
		      " bytes at %p",
		      name_of(checked), segment.bytes, segment.start, region.end - region.start,
		      (void *)region.start);
	} else if (access & ~region.access) {
		FOUND(checked, WRONG_DESC, "fi_mr(3)",
		      "%s has the descriptor of an MR that was registered without %s",
		      name_of(checked), cap_name(access));
	}
}

/* Where the descriptor is the key, that of a region may be NULL. */
static bool is_null_of_region(const struct checked_call *checked, struct post_segment segment)
{
	const struct object *domain = checked->call.object->validated->domain;
	struct region_facts region;

	return descriptors_find(&region, segment, 0, domain) && !region.is_closed &&
	       region.domain == domain && region_holds(&region, segment);
}

static void check_descriptors(struct checked_call *checked)
{
	const struct granted *granted = checked->call.object->granted;
	size_t used = 0;

	if (!granted_heeds_desc(granted) || post_infos[checked->call.op].is_inject ||
	    (checked->call.hot.post_flags & (FI_PEEK | FI_DISCARD)))
		return;
	for (enum post_part part = 0; part < (checked->to.flags & FI_ATOMIC ? PART_COUNT : 1);
	     part++) {
		const size_t count = post_segment_count(&checked->post, part);

		for (size_t i = 0; i < count && (part == PART_RESULT || !is_injected(checked));
		     i++) {
			const struct post_segment segment = post_segment(&checked->post, part, i);

			if (!segment.bytes)
				continue;
			if (segment.desc && used < ARRAY_SIZE(checked->descs))
				checked->descs[used++] = segment.desc;
			if (segment.desc && is_checked(checked, CHECK_WRONG_DESC))
				check_descriptor(checked, segment, access_for(checked, part));
			else if (!segment.desc && (granted->mr_mode & FI_MR_LOCAL) &&
				 !is_null_of_region(checked, segment))
				FOUND(checked, MISSING_DESC, "fi_mr(3)",
				      "%s has no descriptor for its %zu bytes at %p, which FI_MR_LOCAL requires",
				      name_of(checked), segment.bytes, segment.start);
		}
	}
}

static void check_limit(const struct checked_call *checked, size_t amount, const char *unit,
			size_t limit, const char *limit_name)
{
	if (unlikely(amount > limit) && limit)
		FOUND(checked, TOO_LARGE, "fi_endpoint(3)", "%s has %zu %s, but the %s is %zu",
		      name_of(checked), amount, unit, limit_name, limit);
}

static void check_prefix(const struct checked_call *checked, size_t prefix_size)
{
	const size_t first = post_segment_count(&checked->post, PART_MAIN)
				     ? post_segment(&checked->post, PART_MAIN, 0).bytes
				     : 0;

	if (first < prefix_size && !(checked->call.hot.post_flags & (FI_PEEK | FI_DISCARD)))
		FOUND(checked, MISSING_PREFIX, "fi_msg(3)",
		      "%s has %zu bytes in its first buffer, but FI_MSG_PREFIX takes %zu of it",
		      name_of(checked), first, prefix_size);
}

static void check_sizes(const struct checked_call *checked)
{
	const struct granted *granted = checked->call.object->granted;
	const bool has_prefix =
		(granted->mode & FI_MSG_PREFIX) && (checked->to.flags & (FI_MSG | FI_TAGGED));
	const size_t bytes =
		ns_between(has_prefix ? granted->prefix_size : 0, checked->call.hot.bytes);

	if (unlikely(has_prefix))
		check_prefix(checked, granted->prefix_size);
	if (is_receive(checked->to.flags)) {
		check_limit(checked, post_segment_count(&checked->post, PART_MAIN), "buffers",
			    granted->receive_iov_limit, "iov_limit");
		return;
	}
	if (is_injected(checked))
		check_limit(checked, bytes, "bytes", granted->inject_size, "inject_size");
	if (unlikely(bytes > granted->max_message_size) && !has_variable_messages(granted))
		check_limit(checked, bytes, "bytes", granted->max_message_size, "max_msg_size");
	if (post_infos[checked->call.op].is_inject)
		return;
	for (enum post_part part = 0; part < (checked->to.flags & FI_ATOMIC ? PART_COUNT : 1);
	     part++)
		check_limit(checked, post_segment_count(&checked->post, part), "buffers",
			    granted->transmit_iov_limit, "iov_limit");
	check_limit(checked, post_remote_count(&checked->post), "remote buffers",
		    granted->rma_iov_limit, "rma_iov_limit");
}

/* Where no modifier of a capability is given, all are implied. */
static uint64_t implied_caps(uint64_t caps, uint64_t op_flags)
{
	return (caps & (FI_SEND | FI_RECV) ? 0 : FI_SEND | FI_RECV) |
	       (caps & RMA_MODIFIERS ? 0 : RMA_MODIFIERS) |
	       ((op_flags & FI_TAGGED) && (caps & TAGGED_MULTI_RECV_CAP) ? FI_MULTI_RECV : 0) |
	       /* The manual does not say which of the two a fetching atomic needs. */
	       ((op_flags & FI_ATOMIC) && (caps & FI_WRITE) ? FI_READ : 0);
}

static void check_caps(const struct checked_call *checked)
{
	const struct granted *granted = checked->call.object->granted;
	const uint64_t caps = granted->caps, own_flags = checked->call.hot.post_flags;
	const uint64_t needed =
		(checked->to.flags & (FAMILY_FLAGS | COUNTER_FLAGS | FI_MULTI_RECV)) |
		(own_flags & (FI_FENCE | FI_TRIGGER | FI_MULTICAST));
	const uint64_t lacking =
		unlikely(needed & ~caps) ? needed & ~(caps | implied_caps(caps, needed)) : 0;
	const bool has_data = post_infos[checked->call.op].has_own_flags
				      ? own_flags & FI_REMOTE_CQ_DATA
				      : op_has_field(checked->call.op, FIELD_data);

	if (lacking && caps)
		FOUND(checked, MISSING_CAP, "fi_getinfo(3)",
		      "%s needs %s, which the endpoint's caps lack", name_of(checked),
		      cap_name(lacking));
	if (has_data && !granted->cq_data_size && !is_receive(checked->to.flags) && caps)
		FOUND(checked, MISSING_CAP, "fi_domain(3)",
		      "%s sends remote CQ data, but the domain's cq_data_size is 0",
		      name_of(checked));
}

static bool heeds_source(const struct checked_call *checked)
{
	const struct object *endpoint = checked->call.object;

	return endpoint->directs_receives ||
	       ((endpoint->granted->caps & TAGGED_DIRECTED_RECV_CAP) &&
		(checked->to.flags & FI_TAGGED));
}

static void check_peer(const struct checked_call *checked)
{
	const struct call *call = &checked->call;
	enum peer_standing standing;

	if ((call->hot.post_flags & (FI_MULTICAST | AUTH_KEY_FLAG | FI_CLAIM)) ||
	    (is_receive(checked->to.flags) &&
	     (call->hot.peer == FI_ADDR_UNSPEC || !heeds_source(checked))))
		return;
	standing = peers_standing(call->object, call->hot.peer);
	if (likely(standing == PEER_MAY_BE_VALID))
		return;
	/* fi_group_addr() puts a group's id in the upper half. */
	if (standing == PEER_NEVER_INSERTED &&
	    call->object->granted->api_version >= FI_VERSION(2, 0))
		standing = peers_standing(call->object, (uint32_t)call->hot.peer);
	if (standing != PEER_MAY_BE_VALID)
		FOUND(checked, BAD_PEER, "fi_av(3)", "%s names the fi_addr_t %" PRId64 ", which %s",
		      name_of(checked), (int64_t)call->hot.peer,
		      standing == PEER_REMOVED ? "was removed from its AV"
					       : "was never inserted into its AV");
}

static void check_probe(const struct checked_call *checked)
{
	const struct granted *granted = checked->call.object->granted;
	const uint64_t flags = checked->call.hot.post_flags;
	const bool has_context_checked = checked->to.is_signalled && context_mode_of(checked);

	if ((flags & FI_CLAIM) && !checked->call.hot.context && !has_context_checked)
		FOUND(checked, BAD_CONTEXT, "fi_tagged(3)",
		      "%s has a NULL context, but FI_CLAIM needs a struct fi_context",
		      name_of(checked));
	/* In 1.x, a message that the provider has buffered is discarded with that flag alone. */
	if (!(flags & (FI_PEEK | FI_CLAIM)) &&
	    !((granted->mode | granted->receive_mode) & BUFFERED_RECV_MODE) &&
	    !has_variable_messages(granted))
		FOUND(checked, BAD_FLAGS, "fi_tagged(3)",
		      "%s has FI_DISCARD without FI_PEEK or FI_CLAIM", name_of(checked));
}

void posts_check(struct checked_call *checked)
{
	if (unlikely(!RELAXED_LOAD(&checked->call.object->validated->is_enabled)))
		FOUND(checked, NOT_ENABLED, "fi_endpoint(3)",
		      "%s is posted to an endpoint that has not been enabled", name_of(checked));
	if (unlikely(checked->call.hot.post_flags & (FI_CLAIM | FI_DISCARD)) &&
	    checked->call.op == OP_tagged_recvmsg)
		check_probe(checked);
	check_caps(checked);
	check_sizes(checked);
	check_peer(checked);
	check_descriptors(checked);
}
