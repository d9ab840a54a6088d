/* One finished call, as `log` prints it. It holds no pointer that is still to be followed. */
#ifndef LFI_RESULTS_EVENT_H
#define LFI_RESULTS_EVENT_H

#include "ops/fields.h"

enum event_mark {
	MARK_INJECTED = 1 << 0,
	MARK_DELAYED = 1 << 1,
	MARK_PLAIN_RESULT = 1 << 2,   /* the result is a value or a pointer, never an error */
	MARK_HAS_COMPLETION = 1 << 3, /* only in the ring; see layout_record.h */
	MARK_SYSTEM_CALL = 1 << 4,    /* the result is an address, 0, or a negative errno value */
	MARK_HAS_DATA = 1 << 5,	      /* a completion came with immediate data */
};

struct event {
	uint64_t time_ns;     /* wall clock, at the call's start */
	uint64_t duration_ns; /* 0 if it was not taken */
	int64_t result;
	uint64_t repeats; /* calls that this stands for: a run of -FI_EAGAIN is one event */
	uint64_t span_ns; /* from the first one's start to the last one's end; 0 if not known */
	int32_t tid;
	uint16_t op;
	uint16_t marks; /* enum event_mark */
	uint64_t values[OP_MAX_FIELDS];
};

/* What the values of an op's events mean. */
struct event_shape {
	const char *name;
	size_t field_count;
	const struct field_info *fields[OP_MAX_FIELDS];
};

static inline struct event_shape event_shape_of(enum op op)
{
	const struct op_info *info = &op_infos[op];
	struct event_shape shape = { .name = info->name, .field_count = info->field_count };

	for (size_t i = 0; i < shape.field_count; i++)
		shape.fields[i] = &field_infos[info->fields[i]];
	return shape;
}

#endif
