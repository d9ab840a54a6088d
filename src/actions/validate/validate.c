#include "actions/validate/validate.h"

#include "actions/action.h"
#include "actions/track/regions.h"
#include "actions/validate/checksums.h"
#include "actions/validate/findings.h"
#include "actions/validate/outstanding.h"
#include "actions/validate/posts.h"
#include "actions/validate/repeats.h"
#include "actions/validate/threads.h"
#include "actions/validate/waits.h"
#include "objects/descriptors.h"

static bool polls(enum op op)
{
	return (op_infos[op].traits & OP_CQ_READ) || op == OP_cntr_read || op == OP_cntr_wait;
}

static void before_post(struct checked_call *checked)
{
	const struct call *call = &checked->call;

	checked->is_post = call->object->endpoint && call->object->granted &&
			   post_load(&checked->post, call->op, call->arguments);
	if (!checked->is_post)
		return;
	if (!granted_heeds_desc(call->object->granted) && !(call->object->granted->caps & FI_HMEM))
		post_forget_descs(&checked->post);
	checked->to = destination_of(call, call->op);
	checked->checksum = NULL;
	memset(checked->descs, 0, sizeof(checked->descs));
	posts_check(checked);
	outstanding_check_post(checked);
}

static void check_region_iov(const struct checked_call *checked)
{
	const union arguments *given = checked->call.arguments;
	const size_t limit = MEMBER(checked->call.object->granted, mr_iov_limit);
	const size_t count = checked->call.op == OP_mr_regv
				     ? given->mr_regv.count
				     : MEMBER(given->mr_regattr.attr, iov_count);

	if (limit && count > limit)
		FOUND(checked, TOO_LARGE, "fi_domain(3)",
		      "%s has %zu buffers, but the mr_iov_limit is %zu", name_of(checked), count,
		      limit);
}

static void before_control(struct checked_call *checked)
{
	struct object *object = checked->call.object;
	const enum op op = checked->call.op;

	if (op == OP_setup_close && object->kind == KIND_REGION && object->fid) {
		descriptors_note_closer(object, checked->call.caller);
		outstanding_check_region_close(checked);
	} else if (op == OP_mr_regv || op == OP_mr_regattr) {
		check_region_iov(checked);
	} else if (!object->validated) {
		return;
	} else if (op == OP_setup_close) {
		waits_check_close(checked);
	} else if (op == OP_setup_enable || op == OP_cm_connect || op == OP_cm_accept) {
		RELAXED_STORE(&object->validated->is_enabled, true);
	}
}

void validate_before(struct checked_call *checked)
{
	struct call *call = &checked->call;
	const enum op op = call->op;

	checked->is_post = false;
	checked->occupied_count = 0;
	if (!call->object->validated ||
	    !((op_infos[op].traits & OP_POST) || polls(op) || op == OP_cq_readerr)) {
		before_control(checked);
		return;
	}
	if (op_infos[op].traits & OP_POST) {
		call_describe(call);
		before_post(checked);
	} else if (op == OP_cq_readerr) {
		waits_note_readerr(checked);
	} else if (op_blocks(op)) {
		call_describe(call);
		waits_check_wait_object(checked);
		if ((int)call_field(call, FIELD_timeout))
			waits_check_blocking(checked);
	}
	if (is_checked(checked, CHECK_THREADING))
		threads_enter(checked);
}

/* Since 2.0 the manual lets memory come and go under a region, unless the provider forbids it. */
static bool needs_its_pages(const struct granted *granted)
{
	return granted && !(granted->mr_mode & FI_MR_MMU_NOTIFY) &&
	       ((granted->mr_mode & FI_MR_ALLOCATED) || granted->api_version < FI_VERSION(2, 0));
}

void validate_after(struct checked_call *checked, int64_t result)
{
	struct call *call = &checked->call;

	threads_leave(checked);
	if (checked->is_post) {
		if (result >= 0 && checked->to.is_signalled)
			outstanding_note_post(checked);
		if (checked->checksum)
			free(checked->checksum);
		waits_note_post(checked, result);
	} else if (polls(call->op) && call->object->validated) {
		waits_note_poll(checked, result);
	} else if (op_infos[call->op].family == FAMILY_mr && !result && regions_on_release &&
		   needs_its_pages(call->object->granted)) {
		call_describe(call);
		regions_add(call);
	}
	if (unlikely(ended_checksums))
		checksums_compare();
}

void validate_abandon(void *checked)
{
	threads_leave(checked);
}

static void note_unmapped(struct address_range region, enum op op, const void *caller)
{
	const struct violation finding = { .check = CHECK_CLOSED_IN_USE,
					   .page = "fi_mr(3)",
					   .at = { caller, op },
					   .may_be_in_allocator = true };

	finding_note(&finding,
		     "%s gives up memory of the %zu bytes at %p, which are still registered",
		     op_infos[op].name, (size_t)region.size, (void *)region.start);
}

static void validate_start(void)
{
	checksums_start();
	repeats_start();
}

static void validate_prepare(const struct rule *rule)
{
	if (!rule_names_memory(rule) || !(rule->checks & BIT(CHECK_CLOSED_IN_USE)))
		return;
	regions_watch_forks();
	regions_on_release = note_unmapped;
}

static struct needs validate_needs(const struct rule *rule)
{
	return (struct needs){ NEED_SHIMS | NEED_CHECKS | NEED_FOLLOWING | NEED_PEER_NAMES |
				       (rule_names_memory(rule) ? NEED_UNMAPS : 0),
			       OBSERVE_COUNT };
}

const struct action validate_action = {
	.name = "validate",
	.options = " checks demand ",
	.needs = validate_needs,
	.start = validate_start,
	.prepare = validate_prepare,
	.object_closed = regions_remove,
	.finish = findings_say_at_exit,
};
