/* The report as JSON. */
#include <inttypes.h>

#include "output/emitter.h"
#include "output/report.h"
#include "output/unicode.h"

/* What lies deeper stays on one line, so that an op is a line for grep and diff. */
#define DEEPEST_BROKEN 4

struct json {
	struct emitter emitter;
	FILE *stream;
	int depth;
	bool is_empty; /* the open container */
};

void json_write_string(FILE *stream, const char *string)
{
	putc_unlocked('"', stream);
	while (*string) {
		uint32_t code;
		const size_t length = utf8_decode(string, &code);

		if (!length)
			fputs("\\ufffd", stream);
		else if (code == '"' || code == '\\')
			fprintf(stream, "\\%c", *string);
		else if (is_control(code))
			fprintf(stream, "\\u%04" PRIx32, code);
		else
			for (size_t i = 0; i < length; i++)
				putc_unlocked(string[i], stream);
		string += length ? length : 1;
	}
	putc_unlocked('"', stream);
}

static struct json *start_value(struct emitter *emitter, const char *key)
{
	struct json *json = (struct json *)emitter;

	if (!json->is_empty)
		putc_unlocked(',', json->stream);
	if (json->depth && json->depth <= DEEPEST_BROKEN)
		fprintf(json->stream, "\n%*s", json->depth * 2, "");
	else if (!json->is_empty)
		putc_unlocked(' ', json->stream);
	if (key) {
		json_write_string(json->stream, key);
		fputs(": ", json->stream);
	}
	json->is_empty = false;
	return json;
}

static void json_open(struct emitter *emitter, const char *key, enum container container)
{
	struct json *json = start_value(emitter, key);

	putc_unlocked(container == CONTAINER_MAP ? '{' : '[', json->stream);
	json->depth++;
	json->is_empty = true;
}

static void json_close(struct emitter *emitter, enum container container)
{
	struct json *json = (struct json *)emitter;

	json->depth--;
	if (!json->is_empty && json->depth < DEEPEST_BROKEN)
		fprintf(json->stream, "\n%*s", json->depth * 2, "");
	putc_unlocked(container == CONTAINER_MAP ? '}' : ']', json->stream);
	json->is_empty = false;
	if (!json->depth)
		putc_unlocked('\n', json->stream);
}

static void json_string(struct emitter *emitter, const char *key, const char *value)
{
	json_write_string(start_value(emitter, key)->stream, value);
}

static void json_number(struct emitter *emitter, const char *key, uint64_t value)
{
	fprintf(start_value(emitter, key)->stream, "%" PRIu64, value);
}

static void json_boolean(struct emitter *emitter, const char *key, bool value)
{
	fputs(value ? "true" : "false", start_value(emitter, key)->stream);
}

static void json_null(struct emitter *emitter, const char *key)
{
	fputs("null", start_value(emitter, key)->stream);
}

bool emit_json(FILE *stream, emit_fn *emit, const void *subject)
{
	struct json json = {
		.emitter = { json_open, json_close, json_string, json_number, json_boolean,
			     json_null },
		.stream = stream,
		.is_empty = true,
	};

	return emit(&json.emitter, subject);
}

static bool emit_report(struct emitter *emitter, const void *job)
{
	return emit_job(emitter, job);
}

bool report_json(FILE *stream, const struct job *job, const struct report_options *options)
{
	(void)options;
	return emit_json(stream, emit_report, job);
}
