#include "ops/post.h"

#include <string.h>

/* Each member is an offset into struct post; 0 for what the op lacks. */
struct post_layout {
	struct part_layout {
		uint8_t start, count, desc;
		bool is_vector;
	} parts[PART_COUNT];
	uint8_t context, datatype, atomic_op;
	uint8_t remote, remote_count; /* the vector of a message's remote buffers */
	uint8_t message_size;
};

_Static_assert(offsetof(struct post, op) <= UINT8_MAX, "a byte holds each offset");
_Static_assert(sizeof(struct fi_ioc) == sizeof(struct iovec) &&
		       sizeof(struct fi_rma_ioc) == sizeof(struct fi_rma_iov),
	       "the vectors of atomics are laid out as the others");

/* clang-format off */
#define AT(member) offsetof(struct post, member)
#define PART(part, start, count, desc, is_vector) \
	.parts[PART_##part] = { AT(start), AT(count), AT(desc), is_vector }
#define GIVEN(id, part, start, count, desc, is_vector) \
	PART(part, arguments.id.start, arguments.id.count, arguments.id.desc, is_vector)
#define CONTEXT(id) .context = AT(arguments.id.context)

#define PLAIN(id) GIVEN(id, MAIN, buf, len, desc, false), CONTEXT(id)
#define VECTOR(id) GIVEN(id, MAIN, iov, count, desc, true), CONTEXT(id)
#define INJECT(id, count) \
	.parts[PART_MAIN] = { AT(arguments.id.buf), AT(arguments.id.count), 0, false }
#define MESSAGE(kind) \
	PART(MAIN, message.kind.msg_iov, message.kind.iov_count, message.kind.desc, true), \
	.context = AT(message.kind.context), .message_size = sizeof(((struct post *)0)->message.kind)
#define REMOTE_MESSAGE(kind) \
	MESSAGE(kind), .remote = AT(message.kind.rma_iov), .remote_count = AT(message.kind.rma_iov_count)

#define TYPED(where) .datatype = AT(where.datatype), .atomic_op = AT(where.op)
#define ATOMIC(id) GIVEN(id, MAIN, buf, count, desc, false), CONTEXT(id), TYPED(arguments.id)
#define ATOMIC_VECTOR(id) VECTOR(id), TYPED(arguments.id)
#define ATOMIC_MESSAGE REMOTE_MESSAGE(atomic), TYPED(message.atomic)
#define RESULT(id) GIVEN(id, RESULT, result, count, result_desc, false)
#define RESULTS(id) GIVEN(id, RESULT, resultv, result_count, result_desc, true)
#define COMPARES(id) GIVEN(id, COMPARE, comparev, compare_count, compare_desc, true)
#define ROW(id, form) [OP_##id] = { form(id) }

static const struct post_layout layouts[] = {
	ROW(msg_recv, PLAIN),    ROW(msg_recvv, VECTOR),    [OP_msg_recvmsg] = { MESSAGE(msg) },
	ROW(msg_send, PLAIN),    ROW(msg_sendv, VECTOR),    [OP_msg_sendmsg] = { MESSAGE(msg) },
	ROW(tagged_recv, PLAIN), ROW(tagged_recvv, VECTOR), [OP_tagged_recvmsg] = { MESSAGE(tagged) },
	ROW(tagged_send, PLAIN), ROW(tagged_sendv, VECTOR), [OP_tagged_sendmsg] = { MESSAGE(tagged) },
	ROW(rma_read, PLAIN),    ROW(rma_readv, VECTOR),    [OP_rma_readmsg] = { REMOTE_MESSAGE(rma) },
	ROW(rma_write, PLAIN),   ROW(rma_writev, VECTOR),   [OP_rma_writemsg] = { REMOTE_MESSAGE(rma) },
	ROW(msg_senddata, PLAIN), ROW(tagged_senddata, PLAIN), ROW(rma_writedata, PLAIN),
	[OP_msg_inject] = { INJECT(msg_inject, len) },
	[OP_msg_injectdata] = { INJECT(msg_injectdata, len) },
	[OP_tagged_inject] = { INJECT(tagged_inject, len) },
	[OP_tagged_injectdata] = { INJECT(tagged_injectdata, len) },
	[OP_rma_inject] = { INJECT(rma_inject, len) },
	[OP_rma_injectdata] = { INJECT(rma_injectdata, len) },
	[OP_atomic_inject] = { INJECT(atomic_inject, count), TYPED(arguments.atomic_inject) },
	ROW(atomic_write, ATOMIC), ROW(atomic_writev, ATOMIC_VECTOR),
	[OP_atomic_writemsg] = { ATOMIC_MESSAGE },
	[OP_atomic_readwrite] = { ATOMIC(atomic_readwrite), RESULT(atomic_readwrite) },
	[OP_atomic_readwritev] = { ATOMIC_VECTOR(atomic_readwritev), RESULTS(atomic_readwritev) },
	[OP_atomic_readwritemsg] = { ATOMIC_MESSAGE, RESULTS(atomic_readwritemsg) },
	[OP_atomic_compwrite] = { ATOMIC(atomic_compwrite), RESULT(atomic_compwrite),
				  GIVEN(atomic_compwrite, COMPARE, compare, count, compare_desc, false) },
	[OP_atomic_compwritev] = { ATOMIC_VECTOR(atomic_compwritev), RESULTS(atomic_compwritev),
				   COMPARES(atomic_compwritev) },
	[OP_atomic_compwritemsg] = { ATOMIC_MESSAGE, RESULTS(atomic_compwritemsg),
				     COMPARES(atomic_compwritemsg) },
};
/* clang-format on */

_Static_assert(ARRAY_SIZE(layouts) == OP_collective_barrier, "each post has a layout");

static uintptr_t word_at(const struct post *post, uint8_t offset)
{
	uintptr_t word = 0;

	if (offset)
		memcpy(&word, (const char *)post + offset, sizeof(word));
	return word;
}

static void set_word(struct post *post, uint8_t offset, uintptr_t word)
{
	if (offset)
		memcpy((char *)post + offset, &word, sizeof(word));
}

static uint32_t enum_at(const struct post *post, uint8_t offset)
{
	uint32_t value;

	memcpy(&value, (const char *)post + offset, sizeof(value));
	return value;
}

static size_t element_size(const struct post *post)
{
	const uint8_t offset = layouts[post->op].datatype;

	return offset ? datatype_size(enum_at(post, offset)) : 1;
}

/* In each op that has one, the message comes second. */
bool post_load(struct post *post, enum op op, const union arguments *arguments)
{
	const size_t size = layouts[op].message_size;

	post->op = op;
	post->arguments = *arguments;
	if (!size || !arguments->msg_sendmsg.msg)
		return !size;
	memcpy(&post->message, arguments->msg_sendmsg.msg, size);
	post->arguments.msg_sendmsg.msg = &post->message.msg;
	return true;
}

size_t post_segment_count(const struct post *post, enum post_part part)
{
	const struct post_layout *layout = &layouts[post->op];
	const struct part_layout *at = &layout->parts[part];

	/* An atomic read ignores its source, which may be anything. */
	if (!word_at(post, at->start) || (part == PART_MAIN && layout->atomic_op &&
					  enum_at(post, layout->atomic_op) == FI_ATOMIC_READ))
		return 0;
	return at->is_vector ? word_at(post, at->count) : 1;
}

struct post_segment post_segment(const struct post *post, enum post_part part, size_t index)
{
	const struct part_layout *at = &layouts[post->op].parts[part];
	void *start = (void *)word_at(post, at->start), *desc = (void *)word_at(post, at->desc);
	struct iovec element = { start, word_at(post, at->count) };

	if (at->is_vector && start) {
		memcpy(&element, (const struct iovec *)start + index, sizeof(element));
		desc = desc ? ((void *const *)desc)[index] : NULL;
	}
	return (struct post_segment){ element.iov_base, element.iov_len * element_size(post),
				      desc };
}

size_t post_remote_count(const struct post *post)
{
	return word_at(post, layouts[post->op].remote_count);
}

size_t post_outbound_bytes(const struct post *post, enum post_part part)
{
	const struct op_info *info = &op_infos[post->op];
	size_t bytes = 0;

	if (part == PART_RESULT ||
	    ((info->traits & (OP_RECV | OP_READ)) && info->family != FAMILY_atomic))
		return 0;
	for (size_t i = post_segment_count(post, part); i--;)
		bytes += post_segment(post, part, i).bytes;
	return bytes;
}

/* Returns the vector's size. With @room, moves it there. */
static size_t move_vector(struct post *post, uint8_t offset, uint8_t count, size_t element,
			  char *room)
{
	const void *vector = (const void *)word_at(post, offset);
	const size_t size = vector ? word_at(post, count) * element : 0;

	if (vector && room)
		set_word(post, offset, (uintptr_t)memcpy(room, vector, size));
	return size;
}

static size_t move_vectors(struct post *post, char *room)
{
	const struct post_layout *layout = &layouts[post->op];
	size_t size = move_vector(post, layout->remote, layout->remote_count,
				  sizeof(struct fi_rma_iov), room);

	for (const struct part_layout *at = layout->parts; at < layout->parts + PART_COUNT; at++) {
		if (!at->is_vector)
			continue;
		size += move_vector(post, at->start, at->count, sizeof(struct iovec),
				    room ? room + size : NULL);
		size += move_vector(post, at->desc, at->count, sizeof(void *),
				    room ? room + size : NULL);
	}
	return size;
}

bool post_own_vectors(struct post *post, void **memory)
{
	*memory = NULL;
	if (!layouts[post->op].parts[PART_MAIN].is_vector)
		return true;
	/* Some providers look at the first element even of an empty vector. */
	*memory = calloc(1, move_vectors(post, NULL) + sizeof(struct fi_rma_iov));
	if (*memory)
		move_vectors(post, *memory);
	return *memory;
}

void post_replace(struct post *post, enum post_part part, void *start, void *desc)
{
	const struct part_layout *at = &layouts[post->op].parts[part];

	if (at->is_vector) {
		post->replaced[part] = (struct iovec){ start, post_outbound_bytes(post, part) /
								      (element_size(post) ?: 1) };
		post->replaced_desc[part] = desc;
		start = &post->replaced[part];
		desc = word_at(post, at->desc) ? (void *)&post->replaced_desc[part] : NULL;
		set_word(post, at->count, 1);
	}
	set_word(post, at->start, (uintptr_t)start);
	set_word(post, at->desc, (uintptr_t)desc);
}

void post_forget_descs(struct post *post)
{
	for (enum post_part part = 0; part < PART_COUNT; part++)
		set_word(post, layouts[post->op].parts[part].desc, 0);
}

void post_set_context(struct post *post, void *context)
{
	set_word(post, layouts[post->op].context, (uintptr_t)context);
}
