#include "actions/validate/checksums.h"

#include <sys/param.h>

#include "actions/validate/findings.h"
#include "objects/copy.h"

#define PIECE_BYTES 65536

struct checksum {
	struct checksum *next;
	struct other_call post;
	uint64_t sum;
	size_t count;
	struct post_segment segments[];
};

THREAD_LOCAL struct checksum *ended_checksums;

static void hand_over(struct checksum *checksum, enum pending_end end)
{
	if (end != END_COMPLETED) {
		free(checksum);
		return;
	}
	checksum->next = ended_checksums;
	ended_checksums = checksum;
}

void checksums_start(void)
{
	pending_hands_over = hand_over;
}

static bool add_segment(uint64_t *sum, struct post_segment segment, uint64_t *words)
{
	while (segment.bytes) {
		const struct post_segment piece = { segment.start, MIN(segment.bytes, PIECE_BYTES),
						    segment.desc };

		words[piece.bytes / sizeof(*words)] = 0;
		if (!copy_read_safely(words, piece))
			return false;
		for (size_t i = 0; i <= piece.bytes / sizeof(*words); i++)
			*sum = (*sum ^ words[i] ^ *sum >> 32) * RANDOM_STEP;
		segment.start = (char *)segment.start + piece.bytes;
		segment.bytes -= piece.bytes;
		segment.desc = NULL; /* it has been looked up */
	}
	return true;
}

enum reading {
	READ_WHOLE,
	READ_FAILED,
	READ_NOT_TRIED, /* for want of memory */
};

static enum reading sum_up(const struct checksum *checksum, uint64_t *sum)
{
	uint64_t *words = malloc(PIECE_BYTES + sizeof(*words));
	enum reading reading = words ? READ_WHOLE : READ_NOT_TRIED;

	*sum = 0;
	for (size_t i = 0; reading == READ_WHOLE && i < checksum->count; i++)
		reading = add_segment(sum, checksum->segments[i], words) ? READ_WHOLE : READ_FAILED;
	free(words);
	return reading;
}

/* A result may overwrite an operand, a provider writes to a prefix, and a trigger sends later. */
static bool may_change(const struct checked_call *checked)
{
	return (checked->to.flags & FI_READ) || (checked->to.asked & (FI_INJECT | FI_TRIGGER)) ||
	       (checked->call.object->granted->mode & FI_MSG_PREFIX) ||
	       counter_for(checked->to.endpoint, checked->to.flags);
}

struct checksum *checksum_take(const struct checked_call *checked)
{
	KEEP_ERRNO();
	const size_t count = post_segment_count(&checked->post, PART_MAIN);
	struct checksum *checksum =
		!checked->call.hot.bytes || may_change(checked)
			? NULL
			: malloc(sizeof(*checksum) + count * sizeof(checksum->segments[0]));

	if (!checksum)
		return NULL;
	checksum->post = (struct other_call){ checked->call.caller, checked->call.op };
	checksum->count = count;
	for (size_t i = 0; i < count; i++)
		checksum->segments[i] = post_segment(&checked->post, PART_MAIN, i);
	if (count && sum_up(checksum, &checksum->sum) == READ_WHOLE)
		return checksum;
	free(checksum);
	return NULL;
}

void checksums_compare(void)
{
	KEEP_ERRNO();

	for (struct checksum *each; (each = ended_checksums); free(each)) {
		const enum family family = op_infos[each->post.op].family;
		const struct violation finding = {
			.check = CHECK_BUFFER_CHANGED,
			.page = family == FAMILY_rma	  ? "fi_rma(3)"
				: family == FAMILY_atomic ? "fi_atomic(3)"
							  : "fi_msg(3)",
			.at = each->post,
		};
		uint64_t sum;
		const enum reading reading = sum_up(each, &sum);

		ended_checksums = each->next;
		if (reading == READ_FAILED || (reading == READ_WHOLE && sum != each->sum))
			finding_note(&finding,
				     "the %zu bytes at %p %s between this %s and its completion",
				     each->segments[0].bytes, each->segments[0].start,
				     reading == READ_WHOLE ? "changed" : "were unmapped",
				     op_infos[each->post.op].name);
	}
}
