#include "actions/shapes.h"

#include "actions/log/completions.h"
#include "results/layout_record.h"
#include "results/writer.h"
#include "runtime/facts.h"

static void publish_shape(uint16_t op, const struct event_shape *shape)
{
	struct shape_chunk chunk = { .op = op, .field_count = shape->field_count };
	const char *strings[1 + OP_MAX_FIELDS] = { shape->name };

	for (size_t i = 0; i < shape->field_count; i++) {
		chunk.styles[i] = shape->fields[i]->style;
		strings[1 + i] = shape->fields[i]->label;
	}
	writer_append_strings(CHUNK_SHAPE, &chunk, sizeof(chunk), strings, 1 + shape->field_count);
}

void shapes_publish(void)
{
	static uint32_t next_generation;
	const struct event_shape completion = completion_shape();

	if (this_process.generation < next_generation)
		return;
	next_generation = this_process.generation + 1;
	for_each_op(op) {
		const struct event_shape shape = event_shape_of(op);

		publish_shape(op, &shape);
	}
	publish_shape(RECORD_COMPLETION, &completion);
}
