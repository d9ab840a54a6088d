/* The `corrupt` action. The provider gets a copy, which lasts as long as it may be read. */
#include "actions/action.h"
#include "actions/random.h"
#include "objects/copy.h"
#include "pending/following.h"
#include "results/event.h"
#include "runtime/lock.h"

/* The copy of a transmit without a completion entry lasts until its endpoint is closed. */
#define MAX_COPIED_BYTES BIT(28)

struct corruption {
	struct corruption *next;
	struct post post;
	struct copy copy;
	union arguments *given;
	const struct endpoint_state *endpoint;
	const struct pending_op *pending; /* it is over when that op is */
	uint64_t sequence;
};

/* Under LOCK_LINK, since a link's timer must not call the provider at the same time. */
static struct corruption *awaited, *unsignalled;
static size_t copied_bytes;
static THREAD_LOCAL struct corruption *closing;

static void release(struct corruption *corruption)
{
	copied_bytes -= sizeof(*corruption) + corruption->copy.size;
	copy_free(&corruption->copy);
	free(corruption);
}

static bool is_over(const struct corruption *corruption)
{
	bool has_ended;

	pending_lock(corruption->endpoint->table);
	has_ended = corruption->pending->sequence != corruption->sequence;
	pending_unlock(corruption->endpoint->table);
	return has_ended;
}

/* Only those of the caller's endpoint, since the threading model may keep it from the others. */
static void release_finished(const struct endpoint_state *endpoint)
{
	for (struct corruption **link = &awaited, *each; (each = *link);) {
		if (each->endpoint == endpoint && is_over(each)) {
			*link = each->next;
			release(each);
		} else {
			link = &each->next;
		}
	}
}

static bool make_copy(struct call *call, struct corruption *made, enum miss *miss)
{
	HOLD(LOCK_LINK);

	made->endpoint = call->object->endpoint->root;
	release_finished(made->endpoint);
	if (copied_bytes >= MAX_COPIED_BYTES ||
	    !copy_make(&made->copy, &made->post, call->object, miss))
		return false;
	copied_bytes += sizeof(*made) + made->copy.size;
	made->given = call->arguments;
	call->arguments = &made->post.arguments;
	call->corruption = made;
	return true;
}

static bool corrupt(struct live_rule *live, struct call *call, struct corruption *with,
		    enum miss *miss)
{
	const struct rule *rule = live->rule;
	const uint64_t size = post_outbound_bytes(&with->post, PART_MAIN);
	/* A retry flips the same bit, and so does the same call in another run. */
	const uint64_t random = random_at(~random_stream(rule), RELAXED_LOAD(&live->state->issued));
	const uint64_t offset =
		rule->offset == SEEDED_OFFSET && size ? random / 8 % size : rule->offset;

	if (offset >= size) {
		*miss = MISS_TOO_SHORT;
		return false;
	}
	if (!call->corruption && !make_copy(call, with, miss))
		return false;
	with->copy.bytes[offset] ^= (uint8_t)BIT(random % 8);
	call->marks |= MARK_INJECTED;
	return true;
}

static enum verdict corrupt_before(struct live_rule *live, struct call *call)
{
	KEEP_ERRNO();
	struct corruption *made = call->corruption ? NULL : calloc(1, sizeof(*made));
	const bool is_ready =
		call->corruption || (made && call->object->endpoint &&
				     post_load(&made->post, call->op, call->arguments));
	enum miss miss = MISS_NO_COPY;

	if (!rule_is_overruled(live, call) &&
	    !(is_ready && corrupt(live, call, call->corruption ?: made, &miss)) &&
	    !call->is_firing_again)
		rule_note_miss(live, miss);
	if (made != call->corruption)
		free(made);
	return VERDICT_PASS;
}

static void corrupt_after(struct live_rule *live, struct call *call)
{
	KEEP_ERRNO();
	struct corruption *corruption = call->corruption;
	struct corruption **list = call->pending ? &awaited : &unsignalled;

	(void)live;
	if (!corruption)
		return;
	HOLD(LOCK_LINK);

	call->arguments = corruption->given;
	call->corruption = NULL;
	if (call->result < 0 || (op_infos[call->op].traits & OP_INJECT) ||
	    (destination_of(call, call->op).asked & FI_INJECT)) {
		release(corruption);
		return;
	}
	corruption->pending = call->pending;
	corruption->sequence = call->sequence;
	corruption->next = *list;
	*list = corruption;
}

static void set_aside(struct corruption **link, const struct object *object)
{
	HOLD(LOCK_LINK);

	for (struct corruption *each; (each = *link);) {
		if (each->endpoint != object->endpoint) {
			link = &each->next;
			continue;
		}
		*link = each->next;
		each->next = closing;
		closing = each;
		copy_before_close(&each->copy, object);
	}
}

static void corrupt_before_close(const struct object *object)
{
	if (object->endpoint) {
		set_aside(&awaited, object);
		set_aside(&unsignalled, object);
	}
}

static void corrupt_after_close(void)
{
	for (struct corruption *next; closing; closing = next) {
		HOLD(LOCK_LINK);

		next = closing->next;
		release(closing);
	}
}

static bool can_corrupt(const struct rule *rule, enum op op)
{
	(void)rule;
	return (op_infos[op].traits & (OP_SEND | OP_WRITE)) || op_infos[op].family == FAMILY_atomic;
}

static struct needs corrupt_needs(const struct rule *rule)
{
	(void)rule;
	return (struct needs){ NEED_SHIMS | NEED_FAULT | NEED_FOLLOWING | NEED_COPIES, 0 };
}

const struct action corrupt_action = {
	.name = "corrupt",
	.options = " offset ",
	.needs = corrupt_needs,
	.works_on = can_corrupt,
	.before_close = corrupt_before_close,
	.after_close = corrupt_after_close,
	.before = corrupt_before,
	.after = corrupt_after,
};
