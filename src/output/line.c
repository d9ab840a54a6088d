#include "output/line.h"

#include <limits.h>

#include "base/clock.h"
#include "base/errors.h"
#include "output/decode.h"

static void add_arguments(struct text *text, const struct event *event,
			  const struct event_shape *shape)
{
	bool first = true;

	for (size_t i = 0; i < shape->field_count; i++) {
		const struct field_info *field = shape->fields[i];

		if (field_is_absent(event, i, field->style))
			continue;
		if (!first)
			text_add(text, ", ");
		first = false;
		text_add(text, field->label);
		text_add(text, "=");
		if (field->style == STYLE_TEXT)
			text_add_word(text, (const char *)&event->values[i],
				      (OP_MAX_FIELDS - i) * sizeof(event->values[i]));
		else
			decode_value(text, field->style, event->values[i]);
	}
}

static bool is_address(const struct event *event)
{
	if (event->marks & MARK_SYSTEM_CALL)
		return event->result > 0;
	return (event->marks & MARK_PLAIN_RESULT) && (uint64_t)event->result >> 32;
}

static void add_errno(struct text *text, int64_t result)
{
	const char *name = result > -INT_MAX ? error_name((int)-result) : NULL;

	text_add(text, "-1 ");
	if (name)
		text_add(text, name);
	else
		text_add_decimal(text, -(uint64_t)result);
}

static void add_outcome(struct text *text, const struct event *event)
{
	const uint64_t lasted_ns = event->span_ns ? event->span_ns : event->duration_ns;

	if (is_address(event)) {
		text_add_hex(text, (uint64_t)event->result);
	} else if ((event->marks & MARK_SYSTEM_CALL) && event->result < 0) {
		add_errno(text, event->result);
	} else if (event->result < 0) {
		text_add(text, "-");
		decode_error(text, -(uint64_t)event->result);
	} else {
		text_add_decimal(text, (uint64_t)event->result);
	}
	if (event->marks & MARK_INJECTED)
		text_add(text, " INJECTED");
	if (event->marks & MARK_DELAYED)
		text_add(text, " DELAYED");
	if (event->repeats > 1) {
		text_add(text, " (");
		text_add_decimal(text, event->repeats);
		text_add(text, " times)");
	}
	if (lasted_ns) {
		text_add(text, " <");
		text_add_decimal(text, lasted_ns / NS_PER_S);
		text_add(text, ".");
		text_add_padded(text, lasted_ns % NS_PER_S, 9);
		text_add(text, ">");
	}
}

void line_format(struct text *text, const struct event *event, const struct event_shape *shape,
		 int32_t rank, int32_t pid)
{
	text_add_decimal(text, event->time_ns / NS_PER_S);
	text_add(text, ".");
	text_add_padded(text, event->time_ns % NS_PER_S / NS_PER_US, 6);
	if (rank >= 0) {
		text_add(text, " rank=");
		text_add_signed(text, rank);
	}
	text_add(text, " pid=");
	text_add_signed(text, pid);
	text_add(text, " tid=");
	text_add_signed(text, event->tid);
	text_add(text, " ");
	text_add(text, shape->name);
	text_add(text, "(");
	add_arguments(text, event, shape);
	text_add(text, ") = ");
	add_outcome(text, event);
	if (text->length == text->capacity)
		text->length--;
	text_add(text, "\n");
}
