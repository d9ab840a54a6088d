/* The formats with a line for each entry: text, and JSON. */
#include <inttypes.h>

#include "output/decode.h"
#include "output/emitter.h"
#include "output/line.h"
#include "output/log/writer.h"

static bool write_text(struct log_writer *writer, const struct timeline_entry *entry)
{
	char buffer[LINE_MAX_BYTES + 1];
	struct text line = TEXT_IN(buffer);

	line_format(&line, &entry->event, entry->shape, entry->process->rank, entry->process->pid);
	fwrite(line.start, 1, line.length, writer->stream);
	return true;
}

static bool is_number(enum field_style style, uint64_t value)
{
	return style == STYLE_DECIMAL || style == STYLE_SIGNED || style == STYLE_OUT_INT ||
	       ((style == STYLE_ADDRESS || style == STYLE_OUT_ADDRESS) && !(value >> 32));
}

static void write_value(FILE *stream, const struct event *event, size_t index,
			enum field_style style)
{
	char buffer[LINE_MAX_BYTES];
	struct text text = TEXT_IN(buffer);

	if (style == STYLE_TEXT)
		text_add_bytes(&text, (const char *)&event->values[index],
			       (OP_MAX_FIELDS - index) * sizeof(event->values[0]));
	else
		decode_value(&text, style, event->values[index]);
	if (is_number(style, event->values[index]))
		fputs(text_string(&text), stream);
	else
		json_write_string(stream, text_string(&text));
}

static void write_fields(FILE *stream, const struct timeline_entry *entry)
{
	const char *separator = "";

	fputs("\"fields\": {", stream);
	for (size_t i = 0; i < entry->shape->field_count; i++) {
		const struct field_info *field = entry->shape->fields[i];

		if (field_is_absent(&entry->event, i, field->style))
			continue;
		fputs(separator, stream);
		json_write_string(stream, field->label);
		fputs(": ", stream);
		write_value(stream, &entry->event, i, field->style);
		separator = ", ";
	}
	fputc('}', stream);
}

void log_write_details(FILE *stream, const struct timeline_entry *entry)
{
	const struct event *event = &entry->event;
	char buffer[64];
	struct text error = TEXT_IN(buffer);

	write_fields(stream, entry);
	if (event->marks & MARK_PLAIN_RESULT) {
		fprintf(stream, ", \"result\": %" PRIu64, (uint64_t)event->result);
	} else {
		fprintf(stream, ", \"result\": %" PRId64, event->result);
		if (event->result < 0)
			decode_error(&error, -(uint64_t)event->result);
	}
	if (error.length)
		fprintf(stream, ", \"error\": \"%s\"", text_string(&error));
	else
		fputs(", \"error\": null", stream);
	fprintf(stream, ", \"times\": %" PRIu64 ", \"injected\": %s, \"delayed\": %s",
		event->repeats ? event->repeats : 1,
		event->marks & MARK_INJECTED ? "true" : "false",
		event->marks & MARK_DELAYED ? "true" : "false");
	if (event->repeats > 1 && !event->span_ns)
		fputs(", \"span_ns\": null", stream);
	else
		fprintf(stream, ", \"span_ns\": %" PRIu64,
			event->span_ns ? event->span_ns : event->duration_ns);
}

static bool write_json(struct log_writer *writer, const struct timeline_entry *entry)
{
	const struct process *process = entry->process;
	FILE *stream = writer->stream;

	fprintf(stream, "{\"time_ns\": %" PRIu64 ", \"duration_ns\": %" PRIu64 ", \"program\": ",
		entry->event.time_ns, entry->event.duration_ns);
	json_write_string(stream, process->program);
	fputs(", \"host\": ", stream);
	json_write_string(stream, process->host);
	if (process->rank < 0)
		fputs(", \"rank\": null", stream);
	else
		fprintf(stream, ", \"rank\": %" PRId32, process->rank);
	fprintf(stream, ", \"pid\": %" PRId32 ", \"tid\": %" PRId32 ", \"op\": ", process->pid,
		entry->event.tid);
	json_write_string(stream, entry->shape->name);
	fputs(", ", stream);
	log_write_details(stream, entry);
	fputs("}\n", stream);
	return true;
}

const struct log_format log_text = { .name = "text", .write = write_text };
const struct log_format log_json = { .name = "json", .write = write_json };
