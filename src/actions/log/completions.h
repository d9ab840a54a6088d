/* What `log` and `record` show of the entries that a read of a CQ gave. */
#ifndef LFI_ACTIONS_LOG_COMPLETIONS_H
#define LFI_ACTIONS_LOG_COMPLETIONS_H

#include "objects/object.h"
#include "ops/call.h"
#include "results/event.h"

static inline struct event_shape completion_shape(void)
{
	const struct field_info *fields = field_infos;

	return (struct event_shape){
		"completion",
		6,
		{ &fields[FIELD_fid], &fields[FIELD_context], &fields[FIELD_post_flags],
		  &fields[FIELD_bytes], &fields[FIELD_tag], &fields[FIELD_cq_data] },
	};
}

/* 0 or a negative error. The entry's number should be positive, but shm has some negative. */
static inline int64_t completion_result(const struct call *call)
{
	const struct fi_cq_err_entry *error = (const void *)call->hot.entries;

	return call->op == OP_cq_readerr && call->result > 0 ? -llabs(error->err) : 0;
}

static ALWAYS_INLINE size_t completion_count(const struct call *call)
{
	if (call->result <= 0 || !call->hot.entries || !call->object->entry_size)
		return 0;
	/* FI_ENOMSG only answers a probe, and an entry with no error would pass for a success. */
	if (call->op == OP_cq_readerr)
		return completion_result(call) && completion_result(call) != -FI_ENOMSG;
	/* Every read's second field is its room, past which lfi must not look. */
	return (uint64_t)call->result <= call->values[1] ? (size_t)call->result : 0;
}

/*
 * Sets the context, flags, length and tag in @values, and returns the completion's marks. Every
 * format begins as the tagged one does, and so does an error entry.
 */
static ALWAYS_INLINE uint16_t completion_describe(const struct call *call, size_t index,
						  uint64_t values[4], uint64_t *data)
{
	const size_t size = call->op == OP_cq_readerr ? sizeof(struct fi_cq_err_entry)
						      : call->object->entry_size;
	const struct fi_cq_tagged_entry *entry = (const void *)(call->hot.entries + index * size);
	const bool has_flags = size >= sizeof(struct fi_cq_msg_entry);
	const bool has_data =
		size >= sizeof(struct fi_cq_data_entry) && (entry->flags & FI_REMOTE_CQ_DATA);

	values[0] = (uintptr_t)entry->op_context;
	values[1] = has_flags ? entry->flags : 0;
	values[2] = has_flags ? entry->len : 0;
	values[3] = size >= sizeof(*entry) ? entry->tag : 0;
	*data = has_data ? entry->data : 0;
	return has_data ? MARK_HAS_DATA : 0;
}

#endif
